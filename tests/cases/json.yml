- name: without columns each object is one record
  origin: embulk
  steps:
  - write:
      data.json: "{\"id\":1,\"name\":\"さくら\",\"tags\":[\"a\",\"b\"]}\n{\"z\":{\"y\":null},\"a\":1.5}\r\n\n{}{\"packed\":true} {\"spaced\":false}\n{\n  \"pretty\": [\n    1,\n    2\n  ]\n}"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: json, charset: UTF-8, newline: LF}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: true, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        record
        {"id":1,"name":"さくら","tags":["a","b"]}
        {"z":{"y":null},"a":1.5}
        {}
        {"packed":true}
        {"spaced":false}
        {"pretty":[1,2]}

- name: columns take members by name
  origin: embulk
  steps:
  - write:
      data.json: |
        {"id":1,"ok":true,"real":0.5,"text":"a\"b\\c\/\u3042\ud83d\ude00","at":"2024-01-02T03:04:05+09:00","doc":{"k":[1]}}
        {"doc":"s","unused":{"id":9},"text":"","id":-9223372036854775808,"real":-1E+3,"ok":false}
        {"id":null,"ok":null,"real":null,"text":null,"at":null,"doc":null}
        {}
        {"ID":5,"Text":"other case","te\u0078t":"escaped key"}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            columns:
            - {name: id, type: long}
            - {name: ok, type: boolean}
            - {name: real, type: double}
            - {name: text, type: string}
            - {name: at, type: timestamp, format: '%Y-%m-%dT%H:%M:%S%z'}
            - {name: doc, type: json}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: "1\ttrue\t0.5\ta\"b\\c/あ\U0001F600\t2024-01-01 18:04:05.000000 +0000\t{\"k\":[1]}\n-9223372036854775808\tfalse\t-1000.0\t\t(null)\t\"s\"\n(null)\t(null)\t(null)\t(null)\t(null)\t(null)\n\
        (null)\t(null)\t(null)\t(null)\t(null)\t(null)\n(null)\t(null)\t(null)\tescaped key\t(null)\t(null)\n"

- name: a value of another kind goes through its text
  origin: embulk
  steps:
  - write:
      data.json: |
        {"n":"7","real":"2.5","ok":"true","text":42,"at":1700000000}
        {"n":"-8","real":3,"ok":"FALSE","text":true,"at":"86400"}
        {"n":9007199254740993,"real":"1e2","ok":0,"text":{"b": [1, "x"], "a": null}}
        {"n":"+9","ok":"True","text":2.5}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            columns:
            - {name: n, type: long}
            - {name: real, type: double}
            - {name: ok, type: boolean}
            - {name: text, type: string}
            - {name: at, type: timestamp, format: '%s'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: "7\t2.5\ttrue\t42\t2023-11-14 22:13:20.000000 +0000\n-8\t3.0\tfalse\ttrue\t1970-01-02 00:00:00.000000 +0000\n9007199254740993\t100.0\tfalse\t{\"b\":[1,\"x\"],\"a\":null}\t(null)\n9\t\
        (null)\ttrue\t2.5\t(null)\n"

- name: element_at is a JSON Pointer
  origin: embulk
  steps:
  - write:
      data.json: |
        {"user":{"name":"Aoi","phones":["090","080"]},"a/b":1,"m~n":2,"a.b":3}
        {"user":{"phones":["070"]}}
        {"user":"flat"}
        {"user":{"name":"Ren","phones":{"1":"by key"}}}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            columns:
            - {name: name, type: string, element_at: /user/name}
            - {name: second, type: string, element_at: /user/phones/1}
            - {name: slash, type: long, element_at: /a~1b}
            - {name: tilde, type: long, element_at: /m~0n}
            - {name: phones, type: json, element_at: /user/phones}
            - {name: a.b, type: long}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: "Aoi\t080\t1\t2\t[\"090\",\"080\"]\t3\n(null)\t(null)\t(null)\t(null)\t[\"070\"]\t(null)\n(null)\t(null)\t(null)\t(null)\t(null)\t(null)\nRen\tby key\t(null)\t(null)\t{\"1\":\"by key\"\
        }\t(null)\n"

- name: root and flatten_json_array
  origin: embulk
  steps:
  - write:
      pages.json: |
        {"page":1,"result":{"head":{"id":100},"items":[{"id":1,"v":{"w":"a"}},{"id":2}]}}
        {"page":2,"result":{"head":{"id":200},"items":[]}}
        {"result":{"items":[{"id":3,"v":{"w":"c"}}],"head":{"id":300}}}
      arrays.json: |-
        [{"id":1},
         {"id":2}]
        []
        [{"id":3}]
      job1.yml: |
        in:
          type: file
          path_prefix: pages.json
          parser:
            type: json
            root: /result/head
            columns:
            - {name: id, type: long}
        out:
          type: file
          path_prefix: out/a_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
      job2.yml: |
        in:
          type: file
          path_prefix: pages.json
          parser:
            type: json
            root: /result/items
            flatten_json_array: true
            columns:
            - {name: id, type: long}
            - {name: w, type: string, element_at: /v/w}
        out:
          type: file
          path_prefix: out/b_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
      job3.yml: |
        in:
          type: file
          path_prefix: arrays.json
          parser:
            type: json
            flatten_json_array: true
            columns: []
        out:
          type: file
          path_prefix: out/c_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
  - bulk: run job1.yml
  - bulk: run job2.yml
  - bulk: run job3.yml
  - folder: out
    holds:
      a_000.00.csv: |
        100
        200
        300
      b_000.00.csv: "1\ta\n2\t(null)\n3\tc\n"
      c_000.00.csv: |
        {"id":1}
        {"id":2}
        {"id":3}

- name: timestamp defaults and column settings
  origin: embulk
  steps:
  - write:
      data.json: |
        {"a": "2024/03/01 09:00", "b": "2024/03/01 09:00", "c": "18:30:15", "d": "07:45"}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            default_timezone: Asia/Tokyo
            default_timestamp_format: '%Y/%m/%d %H:%M'
            default_date: '2001-09-09'
            columns:
            - {name: a, type: timestamp}
            - {name: b, type: timestamp, timezone: America/New_York}
            - {name: c, type: timestamp, format: '%T'}
            - {name: d, type: timestamp, format: '%R', date: '2020-02-29'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: "2024-03-01 00:00:00.000000 +0000\t2024-03-01 14:00:00.000000 +0000\t2001-09-09 09:30:15.000000 +0000\t2020-02-28 22:45:00.000000 +0000\n"

- name: the encoding is detected and a BOM skipped
  origin: embulk
  steps:
  - write:
      bom8.json: "\uFEFF{\"id\":1,\"text\":\"日本\U0001F5FE\"}\n{\"id\":2}\n"
      bom16.json:
        text: "\uFEFF{\"id\":1,\"text\":\"日本\U0001F5FE\"}\n{\"id\":2}\n"
        charset: utf-16-le
      bare16.json:
        text: |
          {"id":1,"text":"日本🗾"}
          {"id":2}
        charset: utf-16-be
      job1.yml: |
        in:
          type: file
          path_prefix: bom8.json
          parser:
            type: json
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/a_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
      job2.yml: |
        in:
          type: file
          path_prefix: bom16.json
          parser:
            type: json
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/b_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
      job3.yml: |
        in:
          type: file
          path_prefix: bare16.json
          parser:
            type: json
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/c_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
  - bulk: run job1.yml
  - bulk: run job2.yml
  - bulk: run job3.yml
  - folder: out
    holds:
      a_000.00.csv: "1\t日本\U0001F5FE\n2\t(null)\n"
      b_000.00.csv: "1\t日本\U0001F5FE\n2\t(null)\n"
      c_000.00.csv: "1\t日本\U0001F5FE\n2\t(null)\n"

- name: invalid_string_escapes
  origin: embulk
  steps:
  - write:
      data.json: |
        {"id":1,"text":"50\% off\!"}
        {"id":2,"text":"a\"b\u3042\q."}
      job1.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            invalid_string_escapes: UNESCAPE
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/a_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
      job2.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            invalid_string_escapes: SKIP
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/b_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
  - bulk: run job1.yml
  - bulk: run job2.yml
  - folder: out
    holds:
      a_000.00.csv: "1\t50% off!\n2\ta\"bあq.\n"
      b_000.00.csv: "1\t50 off\n2\ta\"bあ.\n"

- name: stop_on_invalid_record false skips bad records
  origin: embulk
  steps:
  - write:
      data.json: |
        {"row":{"id":1,"at":"2024-01-01"}}
        {"other":{"id":2}}
        {"row":3}
        {"row":{"id":4,"at":"soon"}}
        "text"
        {"row":{"id":5,"at":"2024-01-05"}}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            root: /row
            stop_on_invalid_record: false
            columns:
            - {name: id, type: long}
            - {name: at, type: timestamp, format: '%F'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: "1\t2024-01-01 00:00:00.000000 +0000\n5\t2024-01-05 00:00:00.000000 +0000\n"

- name: a file of whitespace has no rows
  origin: embulk
  steps:
  - write:
      data.json: " \n\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            columns:
            - {name: id, type: long}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: true, newline: LF, null_string: (null)}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        id

- name: broken JSON fails the job
  origin: embulk
  steps:
  - write:
      data.json: |
        {"id":1}
        {"id":2,
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            columns:
            - {name: id, type: long}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
  - bulk: run job.yml
    exit: 65
  - write:
      data.json: |
        {"id":1,"s":"bad \q escape"}
  - bulk: run job.yml
    exit: 65
  - write:
      data.json: |
        {"id":NaN}
  - bulk: run job.yml
    exit: 65
  - write:
      data.json:
        text: |
          {"id":1,"s":"café noir"}
        charset: latin-1
  - bulk: run job.yml
    exit: 65

- name: a bad value stops the job
  origin: bulk
  steps:
  - write:
      data.json: |
        {"seen": "2024-01-01", "n": 1}
        {"seen": "soon", "n": 2}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            columns:
            - {name: seen, type: timestamp, format: '%F'}
            - {name: n, type: long}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
  - bulk: run job.yml
    exit: 65
    says:
    - data.json
    - seen
  - folder: out
    holds: {}

- name: a record that is not an object, or misses root, stops the job
  origin: bulk
  steps:
  - write:
      data.json: |
        {"row":{"id":1}}
        {"row":2}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            root: /row
            columns:
            - {name: id, type: long}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
  - bulk: run job.yml
    exit: 65
    says:
    - data.json
  - folder: out
    holds: {}
  - write:
      data.json: |
        {"row":{"id":1}}
        {"error":"busy"}
  - bulk: run job.yml
    exit: 65
    says:
    - data.json
  - folder: out
    holds: {}

- name: a bad number is skipped on request
  origin: bulk
  steps:
  - write:
      data.json: |
        {"id":1}
        {"id":"two"}
        {"id":3.5}
        {"id":9223372036854775808}
        {"id":5}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            stop_on_invalid_record: false
            columns:
            - {name: id, type: long}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        1
        5

- name: a bad element does not take the rest of its array
  origin: bulk
  steps:
  - write:
      data.json: |
        [{"id":1,"at":"2024-01-01"},{"id":2,"at":"soon"},7,{"id":3,"at":"2024-01-03"}]
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            flatten_json_array: true
            stop_on_invalid_record: false
            columns:
            - {name: id, type: long}
            - {name: at, type: timestamp, format: '%F'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%F', delimiter: "\t", quote: ''''}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: "1\t2024-01-01\n3\t2024-01-03\n"

- name: booleans from numbers and words
  origin: bulk
  steps:
  - write:
      data.json: |
        {"active":1}
        {"active":"yes"}
        {"active":"ON"}
        {"active":0}
        {"active":"n"}
      job.yml: |
        in:
          type: file
          path_prefix: data.json
          parser:
            type: json
            columns:
            - {name: active, type: boolean}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
  - write:
      bad.json: |
        {"active":true}
        {"active":"maybe"}
      bad.yml: |
        in:
          type: file
          path_prefix: bad.json
          parser:
            type: json
            columns:
            - {name: active, type: boolean}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run bad.yml
    exit: 65
    says:
    - bad.json
    - active
  - folder: out
    holds: {}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        true
        true
        true
        false
        false

- name: one array of objects loads as its elements
  origin: bulk
  steps:
  - write:
      data.json: |
        [
          {"id": 1, "text": "a"},
          {"id": 2, "text": "b"}
        ]
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: "1\ta\n2\tb\n"
