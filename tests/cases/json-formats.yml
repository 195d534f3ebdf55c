- name: the jsonl formatter writes every type
  origin: bulk
  steps:
  - write:
      data.txt: |
        {"b": true, "n": -7, "d": 1e7, "s": "a\"b\n日本", "t": "2024-01-02 03:04:05.000000678 +0900", "j": {"k": [1.50]}, "m": 1.50, "day": "2024-02-29", "x": "AP8="}
        {"d": "NaN", "s": ""}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            columns:
            - {name: b, type: boolean}
            - {name: n, type: long}
            - {name: d, type: double}
            - {name: s, type: string}
            - {name: t, type: timestamp}
            - {name: j, type: json}
            - {name: m, type: decimal}
            - {name: day, type: date}
            - {name: x, type: binary}
        out: {type: file, path_prefix: out/r_, file_ext: jsonl, formatter: {type: jsonl}}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.jsonl: |
        {"b":true,"n":-7,"d":1.0E7,"s":"a\"b\n日本","t":"2024-01-01 18:04:05.000000678 +0000","j":{"k":[1.5]},"m":1.50,"day":"2024-02-29","x":"AP8="}
        {"b":null,"n":null,"d":"NaN","s":"","t":null,"j":null,"m":null,"day":null,"x":null}

- name: the jsonl formatter takes Embulk's options
  origin: bulk
  steps:
  - write:
      data.txt: |
        {"at": 1700000000, "doc": "[1, \"é\"]"}
        {"at": 0, "doc": "not JSON"}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: jsonl
            columns: [{name: at, type: timestamp}, {name: doc, type: string}]
        out: {type: file, path_prefix: out/r_, file_ext: jsonl, formatter: {type: jsonl, encoding: utf-16le, newline: crlf, json_columns: [doc], date_format: 'yyyy/MM/dd HH:mm', timezone: Asia/Tokyo}}
  - bulk: run job.yml
    exit: 65
    says: [data.txt, doc]
  - folder: out
    holds: {}
  - bulk: run job.yml --max-rejects 1
  - folder: out
    holds:
      r_000.00.jsonl:
        base64: ewAiAGEAdAAiADoAIgAyADAAMgAzAC8AMQAxAC8AMQA1ACAAMAA3ADoAMQAzACIALAAiAGQAbwBjACIAOgBbADEALAAiAOkAIgBdAH0ADQAKAA==

- name: the jsonl parser skips a broken line only on request
  origin: bulk
  steps:
  - write:
      data.txt: |
        {"id": 1}
        {"id": 2, "cut
        {"id": "3"}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: jsonl
            columns: [{name: id, type: long}]
        out: {type: file, path_prefix: out/r_, file_ext: csv, formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}}
  - bulk: run job.yml
    exit: 65
    says: [data.txt, JSON]
  - folder: out
    holds: {}
  - bulk: run job.yml --max-rejects 1
  - folder: out
    holds:
      r_000.00.csv: |
        1
        3

- name: the jsonl parser reads another charset
  origin: bulk
  steps:
  - write:
      data.txt:
        text: |
          {"name": "予定表"}
        charset: cp932
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: jsonl
            charset: MS932
            schema: [{name: name, type: string}]
        out: {type: file, path_prefix: out/r_, file_ext: csv, formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        予定表

- name: an array that is cut short is never skipped
  origin: bulk
  steps:
  - write:
      data.txt: |
        [{"id": 1},
         {"id": 2},
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            stop_on_invalid_record: false
            columns: [{name: id, type: long}]
        out: {type: file, path_prefix: out/r_, file_ext: csv, formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}}
  - bulk: run job.yml
    exit: 65
    says: [data.txt, cut short]
  - folder: out
    holds: {}

- name: an array of records may be larger than a record
  origin: bulk
  steps:
  - write:
      data.txt:
        parts:
        - '{"items": ['
        - text: "{\"id\": 1, \"in\": [{\"id\": 2}, {\"id\": 3}]},\n"
          times: 100000
        - '{"id": 4}], "more": false}'
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: jsonpath
            root: $.items
            max_record_size: 1KB
            columns: [{name: id, type: long}]
        filters: [{type: row, where: id != 1}]
        out: {type: file, path_prefix: out/r_, file_ext: csv, formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}}
  - bulk: run job.yml
    says: ['100,000']
  - folder: out
    holds:
      r_000.00.csv: |
        4

- name: nesting past the limit is refused
  origin: bulk
  steps:
  - write:
      data.txt:
        parts:
        - '{"id": 1, "in": '
        - {text: '[', times: 100000}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            columns: [{name: id, type: long}]
        out: {type: file, path_prefix: out/r_, file_ext: csv, formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}}
  - bulk: run job.yml
    exit: 65
    says: [data.txt, 1000 levels]
  - folder: out
    holds: {}

- name: jsonpath takes values by path
  origin: bulk
  steps:
  - write:
      data.txt: |
        {"students": [{"names": ["Aoi", "Sato"], "age": "10"}, {"names": [], "age": 11.0}]}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: jsonpath
            root: $.students
            schema:
            - {name: last, type: string, path: 'names[-1]'}
            - {name: age, type: long}
        out: {type: file, path_prefix: out/r_, file_ext: csv, formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        Sato,10
        (null),11

- name: ltsv takes values by label
  origin: bulk
  steps:
  - write:
      data.txt: "time:28/Feb/2024:12:00:00 +0900\turl:http://a/?b=c:d\tsize: 12 \r\n\nsize:-\tother:x\turl:\t\nsize:1\tsize:2\turl:null"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: ltsv
            null_value_pattern: ^(-|null)$
            schema:
            - {name: time, type: timestamp, time_format: '%d/%b/%Y:%H:%M:%S %z'}
            - {name: url, type: string}
            - {name: size, type: long}
        out: {type: file, path_prefix: out/r_, file_ext: csv, formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        2024-02-28 03:00:00.000000 +0000,http://a/?b=c:d,12
        (null),,(null)
        (null),(null),2

- name: a value on which null_value_pattern gives up is a bad value
  origin: bulk
  steps:
  - write:
      data.txt: "n:ababababababababababababababababababababababababababababababababab\n"
      job.yml: |
        in:
          type: file
          path: data.txt
          parser: {type: ltsv, null_value_pattern: '^((a|b|ab)*(?=c)c|[ab]+$)', columns: [{name: n, type: string}]}
        out: {type: stdout}
  - {bulk: run job.yml, exit: 65, says: [null_value_pattern, backtracks], stdout: ''}

- name: an ltsv field with no label is a bad record
  origin: bulk
  steps:
  - write:
      data.txt: "size:1\nsize:2\tstray\nsize:many\nsize:4\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: ltsv
            null_value_pattern: ^(-|null)$
            schema:
            - {name: time, type: timestamp, time_format: '%d/%b/%Y:%H:%M:%S %z'}
            - {name: url, type: string}
            - {name: size, type: long}
        out: {type: file, path_prefix: out/r_, file_ext: csv, formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}}
  - bulk: run job.yml
    exit: 65
    says: [data.txt, label]
  - folder: out
    holds: {}
  - bulk: run job.yml --max-rejects 2
  - folder: out
    holds:
      r_000.00.csv: |
        (null),(null),1
        (null),(null),4
