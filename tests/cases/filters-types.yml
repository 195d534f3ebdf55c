- name: column copies, fills and adds decimals, dates and bytes
  origin: bulk
  steps:
  - write:
      data.csv: |
        1.5|0.250|2024-02-29|AQI=
        |||
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: price, type: decimal, scale: 2}
            - {name: rate, type: decimal}
            - {name: day, type: date}
            - {name: blob, type: binary}
        filters:
        - type: column
          default_timezone: '-11:00'
          columns:
          - {name: price, type: decimal, default: 0}
          - {name: rate, default: 1.10}
          - {name: day, default: 01/02/2000, format: '%d/%m/%Y'}
          - {name: blob, default: /w==}
          add_columns:
          - {name: fee, type: decimal, scale: 3, default: 12345678901234567890.1}
          - {name: since, type: date, default: 0001-01-01}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        price|rate|day|blob|fee|since
        1.50|0.250|2024-02-29|AQI=|12345678901234567890.100|0001-01-01
        0.00|1.10|2000-02-01|/w==|12345678901234567890.100|0001-01-01

- name: column casts to a stated type, and an added constant never yields to the input
  origin: bulk
  steps:
  - write:
      data.csv: |
        007|old
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: n, type: string}
            - {name: tag, type: string}
        filters:
        - {type: column, add_columns: [{name: tag, type: string, default: new}]}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
    exit: 78
    says: ['drop_columns']
  - write:
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: n, type: string}
            - {name: tag, type: string}
        filters:
        - {type: column, columns: [{name: tag, type: long}]}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
    exit: 65
    says: ['tag']
  - write:
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: n, type: string}
            - {name: tag, type: string}
        filters:
        - {type: column, columns: [{name: n, type: long}], add_columns: [{name: tag, type: string, default: new}]}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        n|tag
        7|new

- name: typecast to and from decimals, dates and bytes
  origin: bulk
  steps:
  - write:
      data.csv: |
        9007199254740993.10|0.1|12.000|29.02.2024|2024-03-01|2024-03-01|aGk=|aGk=
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: a, type: string}
            - {name: b, type: double}
            - {name: c, type: decimal}
            - {name: d, type: string}
            - {name: e, type: date}
            - {name: f, type: date}
            - {name: g, type: string}
            - {name: h, type: binary}
        filters:
        - type: typecast
          default_timezone: Asia/Tokyo
          columns:
          - {name: a, type: decimal}
          - {name: b, type: decimal, scale: 3}
          - {name: c, type: long}
          - {name: d, type: date, format: '%d.%m.%Y'}
          - {name: e, type: timestamp}
          - {name: f, type: string, format: '%-d %b %Y'}
          - {name: g, type: binary}
          - {name: h, type: string}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        a|b|c|d|e|f|g|h
        9007199254740993.10|0.100|12|2024-02-29|2024-02-29 15:00:00.000000 +0000|1 Mar 2024|aGk=|aGk=

- name: typecast rounds or cuts only when told to
  origin: bulk
  steps:
  - write:
      data.csv: |
        1.256|2024-01-02 03:04:05.5 +0000
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: price, type: decimal}
            - {name: at, type: timestamp}
        filters:
        - {type: typecast, columns: [{name: price, type: decimal, scale: 2}]}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
    exit: 65
    says: ['price']
  - write:
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: price, type: decimal}
            - {name: at, type: timestamp}
        filters:
        - {type: typecast, columns: [{name: at, type: date}]}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
    exit: 65
    says: ['at']
  - write:
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: price, type: decimal}
            - {name: at, type: timestamp}
        filters:
        - {type: typecast, exact: false, columns: [{name: price, type: decimal, scale: 2}, {name: at, type: long}]}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        price|at
        1.26|1704164645

- name: a bad value inside json rejects its row, or nulls its document
  origin: bulk
  steps:
  - write:
      data.csv: |
        1|{"v":["1",null,true]}
        2|{"v":["2","x"]}
        3|{}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: id, type: long}
            - {name: doc, type: json}
        filters:
        - {type: typecast, columns: [{name: '$.doc.v[*]', type: long}]}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
    exit: 65
    says: ['doc']
  - write:
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: id, type: long}
            - {name: doc, type: json}
        filters:
        - {type: typecast, stop_on_invalid_record: false, columns: [{name: '$.doc.v[*]', type: long}]}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        id|doc
        1|{"v":[1,null,1]}
        2|(null)
        3|{}

- name: row compares decimals and dates exactly
  origin: bulk
  steps:
  - write:
      data.csv: |
        0.3|2024-02-29|AQ==
        0.300000000000000001|2024-02-29|AQ==
        0.3|2024-03-01|AQ==
        0.3|2024-02-28|AQ==
        0.3|2024-02-29|
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: price, type: decimal}
            - {name: day, type: date}
            - {name: blob, type: binary}
        filters:
        - {type: row, where: "price <= 0.3 AND day < '2024-03-01' AND blob IS NOT NULL"}
        - {type: row, default_timezone: '+14:00', conditions: [{column: day, argument: 2024-02-29}, {column: price, argument: 3e-1}]}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        price|day|blob
        0.3|2024-02-29|AQ==

- name: timestamp_format converts text, numbers, dates and paths
  origin: bulk
  steps:
  - write:
      data.csv: |
        2024/1/2 03:04:05.678|1700000000123|2024-01-02 03:04:05.9 +0000|2024-02-29|9999-12-31|{"at":"2024-01-02","n":86400}
        02 Jan 2024|-1|1969-12-31 23:59:59.5 +0000|||{"at":null}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: a, type: string}
            - {name: b, type: long}
            - {name: c, type: timestamp}
            - {name: d, type: date}
            - {name: e, type: string}
            - {name: doc, type: json}
        filters:
        - type: timestamp_format
          default_to_timezone: '-05:00'
          default_from_timestamp_format: [yyyy-MM-dd]
          columns:
          - {name: a, from_format: ['yyyy/MM/dd HH:mm:ss.SSS', '%d %b %Y'], from_timezone: Asia/Tokyo, to_format: "yyyy-MM-dd'T'HH:mm:ss.SSSZZ"}
          - {name: b, type: timestamp, from_unit: ms}
          - {name: c, type: long}
          - {name: d, to_format: '%d/%m/%Y'}
          - {name: e, type: long, to_unit: milli_second}
          - {name: $.doc.at, type: double}
          - {name: $.doc.n, to_format: '%F %R'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        a|b|c|d|e|doc
        2024-01-01T13:04:05.678-05:00|2023-11-14 22:13:20.123000 +0000|1704164645|29/02/2024|253402214400000|{"at":1.7041536E9,"n":"1970-01-01 19:00"}
        2024-01-01T10:00:00.000-05:00|1969-12-31 23:59:59.999000 +0000|-1|(null)|(null)|{"at":null}

- name: timestamp_format stops on a bad time, or writes null when told to
  origin: bulk
  steps:
  - write:
      data.csv: |
        1|1700000000123
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: id, type: long}
            - {name: at, type: long}
        filters:
        - {type: timestamp_format, columns: [{name: at}]}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
    exit: 65
    says: ['at', '9999']
  - write:
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: id, type: long}
            - {name: at, type: long}
        filters:
        - {type: timestamp_format, columns: [{name: at, type: json}]}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
    exit: 78
    says: ['json']
  - write:
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: id, type: long}
            - {name: at, type: long}
        filters:
        - {type: timestamp_format, stop_on_invalid_record: false, columns: [{name: at}]}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        id|at
        1|(null)

- name: expand_json makes decimals, dates and bytes
  origin: bulk
  steps:
  - write:
      data.csv: |
        {"price":12345678901234567.89,"day":"2024-02-29","blob":"AQI=","inner":"{\"a\": 1}","word":"a","rows":[{"n":1},{"n":5}],"least":2}
        {"price":"0.5"}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: doc, type: string}
        filters:
        - type: expand_json
          json_column_name: doc
          expanded_columns:
          - {name: price, type: decimal, scale: 2}
          - {name: day, type: date}
          - {name: blob, type: binary}
          - {name: inner, type: json}
          - {name: word, type: json}
          - {name: 'rows[?(@.n > $.least)].n', type: json}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        price|day|blob|inner|word|rows[?(@.n > $.least)].n
        12345678901234567.89|2024-02-29|AQI=|{"a":1}|"a"|[5]
        0.50|(null)|(null)|(null)|(null)|(null)

- name: add_time from a date or a decimal, and into a date
  origin: bulk
  steps:
  - write:
      data.csv: |
        2024-02-29|54000.25
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: day, type: date}
            - {name: epoch, type: decimal}
        filters:
        - {type: add_time, to_column: {name: start}, from_column: {name: day, timezone: Asia/Tokyo}}
        - {type: add_time, to_column: {name: ms, type: long, unix_timestamp_unit: milli}, from_column: {name: epoch}}
        - {type: add_time, to_column: {name: local, type: date}, from_column: {name: epoch, timezone: Asia/Tokyo}}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        day|epoch|start|ms|local
        2024-02-29|54000.25|2024-02-28 15:00:00.000000 +0000|54000250|1970-01-02

- name: hash digests the text of each type, and bytes as they are
  origin: bulk
  steps:
  - write:
      data.csv: |
        1.5|2024-02-29|/wA=|1e7|2015-01-27 19:23:49.0 +0000|"a"
        ||||2015-01-27 19:23:49.00012 +0000|{"a": 1}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: price, type: decimal, scale: 2}
            - {name: day, type: date}
            - {name: blob, type: binary}
            - {name: x, type: double}
            - {name: at, type: timestamp}
            - {name: doc, type: json}
        filters:
        - type: hash
          columns:
          - {name: price, algorithm: md5}
          - {name: day, algorithm: md5}
          - {name: blob, algorithm: md5}
          - {name: x, algorithm: md5}
          - {name: at, algorithm: md5}
          - {name: doc, algorithm: md5}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        price|day|blob|x|at|doc
        a6acbd7fe3dcc4f4328712278f6da218|d8ee23aa5ffa8f08568918e00a31d3ff|e0e8bfafbb0689563b2fba789c97b3cc|7e5ef1ad19809e29ab7d9826056ff2bd|d3f271ef8a3c7c0f735034c72042005d|0cc175b9c0f1b6a831c399e269772661
        (null)|(null)|(null)|(null)|102b8283fc2b0e9022a034e18679d819|bb6cb5c68df4652941caf652a366f2d8

- name: hash lets no column through by mistake
  origin: bulk
  steps:
  - write:
      data.csv: |
        abc|abc|abc
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: email, type: string}
            - {name: b, type: string}
            - {name: c, type: string}
        filters:
        - {type: hash, columns: [{name: Email}]}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
    exit: 78
    says: ['Email', 'email']
  - write:
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: email, type: string}
            - {name: b, type: string}
            - {name: c, type: string}
        filters:
        - {type: hash, columns: [{name: email, secret_key: pepper}]}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
    exit: 78
    says: ['HmacSHA256']
  - write:
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            quote: null
            columns:
            - {name: email, type: string}
            - {name: b, type: string}
            - {name: c, type: string}
        filters:
        - type: hash
          accept_unmatched_columns: true
          columns:
          - {name: email, algorithm: HmacSHA256, secret_key: pepper, new_name: key}
          - {name: b}
          - {name: c, algorithm: MD2}
          - {name: phone}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, null_string: (null), delimiter: '|', quote_policy: NONE}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        key|b|c
        95ac8d48c4886bae06029b433c46c419019bf03a65a842069d84b7755b1d08c4|ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad|da853b0d3f88d99b30283a69e6ded6bb
