- name: defaults for all six types
  origin: embulk
  steps:
  - write:
      data.json: |
        {"id": -9223372036854775808, "ok": true, "real": 2.5, "text": "x", "at": "2024-05-06 07:08:09.123456 +0900", "doc": {"b": [1, "two"], "a": null}}
        {"id": 0, "ok": false, "real": 100, "text": "", "at": "1970-01-01 00:00:00.0 +0000", "doc": []}
        {"id": null}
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
            - {name: at, type: timestamp}
            - {name: doc, type: json}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: "id,ok,real,text,at,doc\r\n-9223372036854775808,true,2.5,x,2024-05-05 22:08:09.123456 +0000,\"{\"\"b\"\":[1,\"\"two\"\"],\"\"a\"\":null}\"\r\n0,false,100.0,\"\",1970-01-01 00:00:00.000000\
        \ +0000,[]\r\n,,,,,\r\n"

- name: MINIMAL quotes only what needs it
  origin: embulk
  steps:
  - write:
      data.json: |
        {"id": 1, "text": "plain"}
        {"id": 2, "text": "a,b"}
        {"id": 3, "text": "say \"hi\""}
        {"id": 4, "text": "two\nlines"}
        {"id": 5, "text": ""}
        {"id": 6, "text": null}
        {"id": 7, "text": " padded "}
        {"id": 8, "text": "C:\\dir\\"}
        {"id": 9, "text": "tab\there"}
        {"id": 10, "text": "it's"}
        {"id": 11, "text": "日本語、読点 🍣"}
        {"id": 12, "text": "NULL"}
        {"id": 13, "text": "a;b|c"}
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
          formatter: {type: csv}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: "id,text\r\n1,plain\r\n2,\"a,b\"\r\n3,\"say \"\"hi\"\"\"\r\n4,\"two\nlines\"\r\n5,\"\"\r\n6,\r\n7, padded \r\n8,C:\\dir\\\r\n9,tab\there\r\n10,it's\r\n11,日本語、読点 \U0001F363\r\n12,NULL\r\
        \n13,a;b|c\r\n"

- name: ALL quotes everything but null
  origin: embulk
  steps:
  - write:
      data.json: |
        {"id": 1, "text": "plain"}
        {"id": 2, "text": "a,b"}
        {"id": 3, "text": "say \"hi\""}
        {"id": 4, "text": "two\nlines"}
        {"id": 5, "text": ""}
        {"id": 6, "text": null}
        {"id": 7, "text": " padded "}
        {"id": 8, "text": "C:\\dir\\"}
        {"id": 9, "text": "tab\there"}
        {"id": 10, "text": "it's"}
        {"id": 11, "text": "日本語、読点 🍣"}
        {"id": 12, "text": "NULL"}
        {"id": 13, "text": "a;b|c"}
      six.json: |
        {"id": -9223372036854775808, "ok": true, "real": 2.5, "text": "x", "at": "2024-05-06 07:08:09.123456 +0900", "doc": {"b": [1, "two"], "a": null}}
        {"id": 0, "ok": false, "real": 100, "text": "", "at": "1970-01-01 00:00:00.0 +0000", "doc": []}
        {"id": null}
      job1.yml: |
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
          path_prefix: out/a_
          file_ext: csv
          formatter: {type: csv, quote_policy: ALL, newline: LF}
      job2.yml: |
        in:
          type: file
          path_prefix: six.json
          parser:
            type: json
            columns:
            - {name: id, type: long}
            - {name: ok, type: boolean}
            - {name: real, type: double}
            - {name: text, type: string}
            - {name: at, type: timestamp}
            - {name: doc, type: json}
        out:
          type: file
          path_prefix: out/b_
          file_ext: csv
          formatter: {type: csv, quote_policy: ALL, newline: LF, null_string: \N}
  - bulk: run job1.yml
  - bulk: run job2.yml
  - folder: out
    holds:
      a_000.00.csv: "\"id\",\"text\"\n\"1\",\"plain\"\n\"2\",\"a,b\"\n\"3\",\"say \"\"hi\"\"\"\n\"4\",\"two\nlines\"\n\"5\",\"\"\n\"6\",\n\"7\",\" padded \"\n\"8\",\"C:\\dir\\\"\n\"9\",\"tab\there\"\n\"\
        10\",\"it's\"\n\"11\",\"日本語、読点 \U0001F363\"\n\"12\",\"NULL\"\n\"13\",\"a;b|c\"\n"
      b_000.00.csv: |
        "id","ok","real","text","at","doc"
        "-9223372036854775808","true","2.5","x","2024-05-05 22:08:09.123456 +0000","{""b"":[1,""two""],""a"":null}"
        "0","false","100.0","","1970-01-01 00:00:00.000000 +0000","[]"
        \N,\N,\N,\N,\N,\N

- name: NONE escapes delimiters and line breaks
  origin: embulk
  steps:
  - write:
      data.json: |
        {"id": 1, "text": "plain"}
        {"id": 2, "text": "a,b"}
        {"id": 3, "text": "say \"hi\""}
        {"id": 4, "text": "two\nlines"}
        {"id": 5, "text": ""}
        {"id": 6, "text": null}
        {"id": 7, "text": " padded "}
        {"id": 8, "text": "C:\\dir\\"}
        {"id": 9, "text": "tab\there"}
        {"id": 10, "text": "it's"}
        {"id": 11, "text": "日本語、読点 🍣"}
        {"id": 12, "text": "NULL"}
        {"id": 13, "text": "a;b|c"}
      job1.yml: |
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
          path_prefix: out/a_
          file_ext: csv
          formatter: {type: csv, quote_policy: NONE, newline: LF}
      job2.yml: |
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
          path_prefix: out/b_
          file_ext: csv
          formatter: {type: csv, quote_policy: NONE, newline: LF, delimiter: "\t", escape: ^, null_string: \N}
  - bulk: run job1.yml
  - bulk: run job2.yml
  - folder: out
    holds:
      a_000.00.csv: "id,text\n1,plain\n2,a\\,b\n3,say \"hi\"\n4,two\\\nlines\n5,\n6,\n7, padded \n8,C:\\dir\\\n9,tab\there\n10,it's\n11,日本語、読点 \U0001F363\n12,NULL\n13,a;b|c\n"
      b_000.00.csv: "id\ttext\n1\tplain\n2\ta,b\n3\tsay \"hi\"\n4\ttwo^\nlines\n5\t\n6\t\\N\n7\t padded \n8\tC:\\dir\\\n9\ttab^\there\n10\tit's\n11\t日本語、読点 \U0001F363\n12\tNULL\n13\ta;b|c\n"

- name: tab-separated with no header
  origin: embulk
  steps:
  - write:
      data.json: |
        {"id": 1, "text": "plain"}
        {"id": 2, "text": "a,b"}
        {"id": 3, "text": "say \"hi\""}
        {"id": 4, "text": "two\nlines"}
        {"id": 5, "text": ""}
        {"id": 6, "text": null}
        {"id": 7, "text": " padded "}
        {"id": 8, "text": "C:\\dir\\"}
        {"id": 9, "text": "tab\there"}
        {"id": 10, "text": "it's"}
        {"id": 11, "text": "日本語、読点 🍣"}
        {"id": 12, "text": "NULL"}
        {"id": 13, "text": "a;b|c"}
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
          file_ext: tsv
          formatter: {type: csv, delimiter: "\t", header_line: false, newline: LF}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.tsv: "1\tplain\n2\ta,b\n3\t\"say \"\"hi\"\"\"\n4\t\"two\nlines\"\n5\t\"\"\n6\t\n7\t padded \n8\tC:\\dir\\\n9\t\"tab\there\"\n10\tit's\n11\t日本語、読点 \U0001F363\n12\tNULL\n13\ta;b|c\n"

- name: another quote and escape
  origin: embulk
  steps:
  - write:
      data.json: |
        {"id": 1, "text": "plain"}
        {"id": 2, "text": "a,b"}
        {"id": 3, "text": "say \"hi\""}
        {"id": 4, "text": "two\nlines"}
        {"id": 5, "text": ""}
        {"id": 6, "text": null}
        {"id": 7, "text": " padded "}
        {"id": 8, "text": "C:\\dir\\"}
        {"id": 9, "text": "tab\there"}
        {"id": 10, "text": "it's"}
        {"id": 11, "text": "日本語、読点 🍣"}
        {"id": 12, "text": "NULL"}
        {"id": 13, "text": "a;b|c"}
      job1.yml: |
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
          path_prefix: out/a_
          file_ext: csv
          formatter: {type: csv, delimiter: ;, quote: '''', newline: LF}
      job2.yml: |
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
          path_prefix: out/b_
          file_ext: csv
          formatter: {type: csv, escape: \, newline: LF}
  - bulk: run job1.yml
  - bulk: run job2.yml
  - folder: out
    holds:
      a_000.00.csv: "id;text\n1;plain\n2;a,b\n3;say \"hi\"\n4;'two\nlines'\n5;''\n6;\n7; padded \n8;C:\\dir\\\n9;tab\there\n10;'it''s'\n11;日本語、読点 \U0001F363\n12;NULL\n13;'a;b|c'\n"
      b_000.00.csv: "id,text\n1,plain\n2,\"a,b\"\n3,\"say \\\"hi\\\"\"\n4,\"two\nlines\"\n5,\"\"\n6,\n7, padded \n8,C:\\dir\\\n9,tab\there\n10,it's\n11,日本語、読点 \U0001F363\n12,NULL\n13,a;b|c\n"

- name: a value equal to null_string is quoted
  origin: embulk
  steps:
  - write:
      data.json: |
        {"id": 1, "text": "plain"}
        {"id": 2, "text": "a,b"}
        {"id": 3, "text": "say \"hi\""}
        {"id": 4, "text": "two\nlines"}
        {"id": 5, "text": ""}
        {"id": 6, "text": null}
        {"id": 7, "text": " padded "}
        {"id": 8, "text": "C:\\dir\\"}
        {"id": 9, "text": "tab\there"}
        {"id": 10, "text": "it's"}
        {"id": 11, "text": "日本語、読点 🍣"}
        {"id": 12, "text": "NULL"}
        {"id": 13, "text": "a;b|c"}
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
          formatter: {type: csv, null_string: 'NULL', newline: LF}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: "id,text\n1,plain\n2,\"a,b\"\n3,\"say \"\"hi\"\"\"\n4,\"two\nlines\"\n5,\n6,NULL\n7, padded \n8,C:\\dir\\\n9,tab\there\n10,it's\n11,日本語、読点 \U0001F363\n12,\"NULL\"\n13,a;b|c\n"

- name: newline and newline_in_field
  origin: embulk
  steps:
  - write:
      data.json: |
        {"id": 1, "text": "lf\nx"}
        {"id": 2, "text": "crlf\r\nx"}
        {"id": 3, "text": "cr\rx"}
        {"id": 4, "text": "\n\nedges\r\n"}
      job1.yml: |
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
          path_prefix: out/a_
          file_ext: csv
          formatter: {type: csv, newline: CRLF, newline_in_field: LF}
      job2.yml: |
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
          path_prefix: out/b_
          file_ext: csv
          formatter: {type: csv, newline: LF, newline_in_field: CRLF}
      job3.yml: |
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
          path_prefix: out/c_
          file_ext: csv
          formatter: {type: csv, newline: CR, newline_in_field: CR}
  - bulk: run job1.yml
  - bulk: run job2.yml
  - bulk: run job3.yml
  - folder: out
    holds:
      a_000.00.csv: "id,text\r\n1,\"lf\nx\"\r\n2,\"crlf\nx\"\r\n3,\"cr\nx\"\r\n4,\"\n\nedges\n\"\r\n"
      b_000.00.csv: "id,text\n1,\"lf\r\nx\"\n2,\"crlf\r\nx\"\n3,\"cr\r\nx\"\n4,\"\r\n\r\nedges\r\n\"\n"
      c_000.00.csv: "id,text\r1,\"lf\rx\"\r2,\"crlf\rx\"\r3,\"cr\rx\"\r4,\"\r\redges\r\"\r"

- name: header names are quoted like values
  origin: embulk
  steps:
  - write:
      data.json: |
        {"a,b":1,"the \"size\"":2,"単価 (円)":3," x":4}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            columns:
            - {name: 'a,b', type: long}
            - {name: the "size", type: long}
            - {name: 単価 (円), type: long}
            - {name: ' x', type: long}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: "\"a,b\",\"the \"\"size\"\"\",単価 (円), x\r\n1,2,3,4\r\n"

- name: numbers and times that hold the delimiter are quoted
  origin: embulk
  steps:
  - write:
      data.json: |
        {"id": -9223372036854775808, "ok": true, "real": 2.5, "text": "x", "at": "2024-05-06 07:08:09.123456 +0900", "doc": {"b": [1, "two"], "a": null}}
        {"id": 0, "ok": false, "real": 100, "text": "", "at": "1970-01-01 00:00:00.0 +0000", "doc": []}
        {"id": null}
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
            - {name: at, type: timestamp}
            - {name: doc, type: json}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, delimiter: ., newline: LF}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        id.ok.real.text.at.doc
        -9223372036854775808.true."2.5".x."2024-05-05 22:08:09.123456 +0000"."{""b"":[1,""two""],""a"":null}"
        0.false."100.0".""."1970-01-01 00:00:00.000000 +0000".[]
        .....

- name: doubles switch to an exponent outside 0.001 to 10^7
  origin: embulk
  steps:
  - write:
      data.csv: |
        0
        -0.0
        5
        0.1
        0.30000000000000004
        0.001
        0.00099
        0.0001
        1234567.125
        9999999
        9999999.999
        10000000
        12345678.9
        25000000
        -1e7
        1e15
        123456789012
        9007199254740992
        1e21
        1e100
        1.5e-10
        3.141592653589793
        0.3333333333333333
        1.7976931348623157e308
        2.2250738585072014e-308
        1.2345e-310
        NaN
        Infinity
        -Infinity
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: real, type: double}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        real
        0.0
        -0.0
        5.0
        0.1
        0.30000000000000004
        0.001
        9.9E-4
        1.0E-4
        1234567.125
        9999999.0
        9999999.999
        1.0E7
        1.23456789E7
        2.5E7
        -1.0E7
        1.0E15
        1.23456789012E11
        9.007199254740992E15
        1.0E21
        1.0E100
        1.5E-10
        3.141592653589793
        0.3333333333333333
        1.7976931348623157E308
        2.2250738585072014E-308
        1.2345E-310
        NaN
        Infinity
        -Infinity

- name: json is compact and keeps key order
  origin: embulk
  steps:
  - write:
      data.json: |
        {"doc": {"zebra": 1, "apple": {"m": [], "c": {}}, "10": null, "2": true}}
        {"doc": [2e2, 1.50, -0.001, 1e-5, 12345678.5, 9223372036854775807]}
        {"doc": ["q\"b\\s\/", "\b\f\n\r\t", "\u0001\u000b\u001f", "\u65e5本\ud83c\udf63"]}
        {"doc": "text"}
        {"doc": 7}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            columns:
            - {name: doc, type: json}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF, delimiter: "\t", quote: ''''}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        doc
        {"zebra":1,"apple":{"m":[],"c":{}},"10":null,"2":true}
        [200.0,1.5,-0.001,1.0E-5,1.23456785E7,9223372036854775807]
        ["q\"b\\s/","\b\f\n\r\t","\u0001\u000b\u001f","日本🍣"]
        "text"
        7

- name: output charsets
  origin: embulk
  steps:
  - write:
      data.json: |
        {"id": 1, "text": "予定表,ソ"}
        {"id": 2, "text": "ｶﾅ"}
      win.json: |
        {"id": 1, "text": "①㈱髙～"}
      west.json: |
        {"id": 1, "text": "café £"}
      job1.yml: |
        in:
          type: file
          path_prefix: win.json
          parser:
            type: json
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/a_
          file_ext: csv
          formatter: {type: csv, charset: MS932}
      job2.yml: |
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
          path_prefix: out/b_
          file_ext: csv
          formatter: {type: csv, charset: EUC-JP}
      job3.yml: |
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
          path_prefix: out/c_
          file_ext: csv
          formatter: {type: csv, charset: UTF-16}
      job4.yml: |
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
          path_prefix: out/d_
          file_ext: csv
          formatter: {type: csv, charset: UTF-16LE}
      job5.yml: |
        in:
          type: file
          path_prefix: west.json
          parser:
            type: json
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/e_
          file_ext: csv
          formatter: {type: csv, charset: ISO-8859-1}
  - bulk: run job1.yml
  - bulk: run job2.yml
  - bulk: run job3.yml
  - bulk: run job4.yml
  - bulk: run job5.yml
  - folder: out
    holds:
      a_000.00.csv:
        base64: aWQsdGV4dA0KMSyHQIeK+/yBYA0K
      b_000.00.csv:
        base64: aWQsdGV4dA0KMSwizb3E6sm9LKW9Ig0KMiyOto7FDQo=
      c_000.00.csv:
        base64: /v8AaQBkACwAdABlAHgAdAANAAoAMQAsACJOiFuaiGgALDC9ACIADQAKADIALP92/4UADQAK
      d_000.00.csv:
        base64: aQBkACwAdABlAHgAdAANAAoAMQAsACIAiE6aW2iILAC9MCIADQAKADIALAB2/4X/DQAKAA==
      e_000.00.csv:
        base64: aWQsdGV4dA0KMSxjYWbpIKMNCg==

- name: column_options beat the defaults
  origin: embulk
  steps:
  - write:
      data.json: |
        {"a": "2024-06-30 15:30:00.25 +0000", "b": "2024-06-30 15:30:00.25 +0000", "c": "2024-06-30 15:30:00.25 +0000", "d": "2024-06-30 15:30:00.25 +0000"}
        {"a": "2023-12-31 23:59:59.0 +0000", "b": "2023-12-31 23:59:59.0 +0000", "c": "2023-12-31 23:59:59.0 +0000", "d": "2023-12-31 23:59:59.0 +0000"}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            columns:
            - {name: a, type: timestamp}
            - {name: b, type: timestamp}
            - {name: c, type: timestamp}
            - {name: d, type: timestamp}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter:
            type: csv
            newline: LF
            default_timezone: Asia/Tokyo
            default_timestamp_format: '%Y/%m/%d %H:%M'
            column_options:
              b: {format: '%b %d, %Y'}
              c: {timezone: America/Los_Angeles}
              d: {format: '%FT%T.%L%:z', timezone: UTC}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        a,b,c,d
        2024/07/01 00:30,"Jul 01, 2024",2024/06/30 08:30,2024-06-30T15:30:00.250+00:00
        2024/01/01 08:59,"Jan 01, 2024",2023/12/31 15:59,2023-12-31T23:59:59.000+00:00

- name: formatter options that are refused
  origin: embulk
  steps:
  - write:
      data.json: |
        {"id": 1, "text": "plain"}
        {"id": 2, "text": "a,b"}
        {"id": 3, "text": "say \"hi\""}
        {"id": 4, "text": "two\nlines"}
        {"id": 5, "text": ""}
        {"id": 6, "text": null}
        {"id": 7, "text": " padded "}
        {"id": 8, "text": "C:\\dir\\"}
        {"id": 9, "text": "tab\there"}
        {"id": 10, "text": "it's"}
        {"id": 11, "text": "日本語、読点 🍣"}
        {"id": 12, "text": "NULL"}
        {"id": 13, "text": "a;b|c"}
      job1.yml: |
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
          formatter:
            type: csv
            column_options:
              absent: {format: '%F'}
      job2.yml: |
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
          formatter: {type: csv, delimiter: '||'}
      job3.yml: |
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
          formatter: {type: csv, quote_policy: SOMETIMES}
  - bulk: run job1.yml
    exit: 78
  - bulk: run job2.yml
    exit: 78
  - bulk: run job3.yml
    exit: 78

- name: a character that does not encode
  origin: bulk
  steps:
  - write:
      data.json: |
        {"id": 1, "text": "寿司"}
        {"id": 2, "text": "🍣"}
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
          formatter: {type: csv, charset: MS932}
  - bulk: run job.yml
    exit: 65
    says:
    - charset
  - folder: out
    holds: {}
  - write:
      data.json: |
        {"id": 1, "text": "tea"}
        {"id": 2, "text": "한국"}
  - bulk: run job.yml
    exit: 65
    says:
    - charset
  - folder: out
    holds: {}

- name: line breaks are kept unless newline_in_field is set
  origin: bulk
  steps:
  - write:
      data.json: |
        {"id": 1, "text": "a\r\nb"}
        {"id": 2, "text": "c\rd"}
        {"id": 3, "text": "e\nf"}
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
          formatter: {type: csv}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: "id,text\r\n1,\"a\r\nb\"\r\n2,\"c\rd\"\r\n3,\"e\nf\"\r\n"

- name: the parser reads back what the formatter wrote
  origin: bulk
  steps:
  - write:
      data.json: |
        {"id": 1, "text": "a,b\\", "doc": ["q\""]}
        {"id": 2, "text": "\\\"", "doc": ["\\"]}
        {"id": 3, "text": "x,\\\\y", "doc": null}
        {"id": 4, "text": "", "doc": []}
        {"id": 5, "text": null, "doc": []}
      mid/keep: ''
      write.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
            - {name: doc, type: json}
        out:
          type: file
          path_prefix: mid/m_
          file_ext: csv
          formatter: {type: csv}
      read.yml: |
        in:
          type: file
          path_prefix: mid/m_
          parser:
            type: csv
            skip_header_lines: 1
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
            - {name: doc, type: json}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
  - bulk: run write.yml
  - bulk: run read.yml
  - folder: out
    holds:
      r_000.00.csv: "1\ta,b\\\t[\"q\\\"\"]\n2\t\\\"\t[\"\\\\\"]\n3\tx,\\\\y\t(null)\n4\t\t[]\n5\t(null)\t[]\n"

- name: a one-column null reads back as a row
  origin: bulk
  steps:
  - write:
      data.json: |
        {"score": 1}
        {"score": null}
        {"score": 3}
        {"score": null}
      mid/keep: ''
      write.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: json
            columns:
            - {name: score, type: long}
        out:
          type: file
          path_prefix: mid/m_
          file_ext: csv
          formatter: {type: csv}
      read.yml: |
        in:
          type: file
          path_prefix: mid/m_
          parser:
            type: csv
            skip_header_lines: 1
            columns:
            - {name: score, type: long}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run write.yml
  - bulk: run read.yml
  - folder: out
    holds:
      r_000.00.csv: |
        1
        (null)
        3
        (null)

- name: doubles print their shortest digits
  origin: bulk
  steps:
  - write:
      data.csv: |
        2e23
        1e23
        8.41e21
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: real, type: double}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, newline: LF}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        real
        2.0E23
        1.0E23
        8.41E21
