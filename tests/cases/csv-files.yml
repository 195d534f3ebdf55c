- name: a sep line sets the delimiter, whether or not the job counts it
  origin: bulk
  steps:
  - write:
      data.csv: "sep=;\r\nid;city\r\n1;Kobe\r\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, skip_header_lines: 1, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, stdout: "id,city\n1,Kobe\n"}
  - write:
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, skip_header_lines: 2, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, stdout: "id,city\n1,Kobe\n"}
  - write:
      data.csv: "sep=|\n1|Kobe\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, stdout: "id,city\n1,Kobe\n"}

- name: in a file of one column a sep line is a value
  origin: bulk
  steps:
  - write:
      data.csv: "sep=;\na;b\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, columns: [{name: line, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, stdout: "line\nsep=;\na;b\n"}

- name: a title and empty lines above the header are not rows
  origin: bulk
  steps:
  - write:
      data1.csv: "Sales,\nApril\n,\n\nID,City\n1,Kobe\n"
      data2.csv: "\nid,city\n2,Nara\n"
      data3.csv: "No,Town\n3,\n4,Otsu\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, skip_header_lines: 1, columns: [{name: id, type: string}, {name: city, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, stdout: "id,city\n1,Kobe\n2,Nara\n3,\n4,Otsu\n"}

- name: blank rows are skipped if they have the wrong shape or the job asks
  origin: bulk
  steps:
  - write:
      data.csv: "1,Kobe\n   \n,,,\n,\n\"\",\"\"\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, stdout: "id,city\n1,Kobe\n,\n,\n"}
  - write:
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, skip_blank_rows: true, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml --report report.json, stdout: "id,city\n1,Kobe\n"}
  - {yaml: report.json, has: {rows: {read: 3, loaded: 1, filtered: 2}}}

- name: a byte order mark overrides the charset
  origin: bulk
  steps:
  - write:
      data.csv: {text: "\uFEFFid,city\r\n1,神戸\r\n", charset: utf-16-le}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, skip_header_lines: 1, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, stdout: "id,city\n1,神戸\n"}
  - write:
      data.csv: "\uFEFFid,city\n1,神戸\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, skip_header_lines: 1, charset: MS932, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, stdout: "id,city\n1,神戸\n"}

- name: semicolons, decimal commas and padded cells
  origin: bulk
  steps:
  - write:
      data.csv: " 1.200 ; 1.234,50 \n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, delimiter: ;, decimal_separator: ',', thousands_separator: ., trim_if_not_quoted: true, columns: [{name: id, type: long}, {name: price, type: decimal}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, stdout: "id,price\n1200,1234.50\n"}

- name: a header in another order and letter case is matched by name
  origin: bulk
  steps:
  - write:
      data.csv: " City ,ID\nKobe,1\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, skip_header_lines: 1, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, stdout: "id,city\n1,Kobe\n"}

- name: known names among others need match_by header, which passes the others on
  origin: bulk
  steps:
  - write:
      data1.csv: "id,zip,city\n1,0650,Kobe\n"
      data2.csv: "city,id,,zip,zip\nNara,2,x,0630,0631\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, skip_header_lines: 1, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, exit: 65, says: ["data1.csv", "match_by: header"]}
  - write:
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, skip_header_lines: 1, match_by: header, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, stdout: "id,city,zip,c2,zip_2\n1,Kobe,0650,,\n2,Nara,0630,x,0631\n"}

- name: match_by header needs no columns, and takes a name of several lines
  origin: bulk
  steps:
  - write:
      data.csv: "\nid,\"home\ncity\"\n1,Kobe\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, match_by: header}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, stdout: "id,home\ncity\n1,Kobe\n"}

- name: match_by header refuses a file that lacks a column unless it is optional
  origin: bulk
  steps:
  - write:
      data1.csv: "id,city\n1,Kobe\n"
      data2.csv: "id\n2\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, match_by: header, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, exit: 65, says: ["data2.csv", "city", "allow_optional_columns"]}
  - write:
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, match_by: header, allow_optional_columns: true, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, stdout: "id,city\n1,Kobe\n2,\n"}

- name: a bad record names its likely cause
  origin: bulk
  steps:
  - write:
      data.csv: "2;Nara\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, exit: 65, says: ["line 1", "delimiter: ';'"]}
  - write:
      data.csv: "id,city\n1,Kobe\n"
  - {bulk: run job.yml, exit: 65, says: ["line 1", "skip_header_lines"]}
  - write:
      data.csv: "1,Kobe\n2, \"Nara, Japan\"\n"
  - {bulk: run job.yml, exit: 65, says: ["line 2", "trim_if_not_quoted"]}
  - write:
      data.csv: "1,Kobe\n2\n"
  - {bulk: run job.yml, exit: 65, says: ["line 2", "allow_optional_columns"]}
  - write:
      data.csv: {text: "1,Kobe\n", charset: utf-16-be}
  - {bulk: run job.yml, exit: 65, says: ["line 1", "UTF-16"]}
  - write:
      data.csv: {text: "1,神戸\n2,①\n", charset: cp932}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, charset: Shift_JIS, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, exit: 65, says: ["line 2", "city", "MS932"]}

- name: an unclosed quote is refused at the record limit, by the line where it opened
  origin: bulk
  steps:
  - write:
      data.csv: {parts: ["1,Kobe\n2,\"Nara\n", {text: "3,Otsu\n", times: 1000}]}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, max_record_size: 1KB, stop_on_invalid_record: false, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, exit: 65, says: ["line 2", "quote", "max_record_size"]}
  - write:
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, max_record_size: 2GB, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: stdout, prints_column_names: true}
  - {bulk: run job.yml, exit: 78, says: ["max_record_size"]}

- name: a quoted value has no limit of its own
  origin: bulk
  steps:
  - write:
      data.csv: {parts: ["1,\"", {text: "0123456789\n", times: 60000}, "\"\n"]}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: 'null'}
  - {bulk: run job.yml, says: [1 row]}

- name: a row that does not encode can be skipped
  origin: bulk
  steps:
  - write:
      data.csv: "1,Kobe\n2,Kōbe\n3,Nara\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: file, path_prefix: out/r_, file_ext: csv, formatter: {type: csv, charset: US-ASCII}}
  - {bulk: run job.yml, exit: 65, says: ["line 2", "city", "U+014D"]}
  - bulk: run job.yml --max-rejects 1
  - {folder: out, holds: {r_000.00.csv: "id,city\r\n1,Kobe\r\n3,Nara\r\n"}}

- name: a column name that does not encode is a config error
  origin: bulk
  steps:
  - write:
      data.csv: "1\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, columns: [{name: 番号, type: long}]}
        out: {type: file, path_prefix: out/r_, file_ext: csv, formatter: {type: csv, charset: ISO-8859-1}}
  - {bulk: run job.yml, exit: 78, says: ["番号", "charset"]}

- name: an escape is doubled only where a reader would lose it
  origin: bulk
  steps:
  - write:
      data.csv: "1,\"a,b\\c\\\"\n2,d\\\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv, columns: [{name: id, type: long}, {name: city, type: string}]}
        out: {type: file, path_prefix: out/r_, file_ext: csv, formatter: {type: csv, escape: '\', header_line: false}}
  - bulk: run job.yml
  - {folder: out, holds: {r_000.00.csv: "1,\"a,b\\c\\\\\"\r\n2,d\\\r\n"}}

- name: a header with a line break in a name is skipped whole
  origin: bulk
  steps:
  - write:
      data1.csv: "\"Order\nID\",City\n1,Kobe\n"
      data2.csv: "\"Report\n2,Nara\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            skip_header_lines: 1
            columns: [{name: id, type: string}, {name: city, type: string}]
        out: {type: stdout}
  - {bulk: run job.yml, stdout: "1,Kobe\n2,Nara\n"}

- name: a file that lacks an optional column in the middle keeps the others in place
  origin: bulk
  steps:
  - write:
      data1.csv: "id,note\n1,new\n"
      data2.csv: "city,id\nNara,2\n"
      data3.csv: "id,city\n3,Otsu,old\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            skip_header_lines: 1
            allow_optional_columns: true
            columns: [{name: id, type: string}, {name: city, type: string}, {name: note, type: string}]
        out: {type: stdout}
  - {bulk: run job.yml, stdout: "1,,new\n2,Nara,\n3,Otsu,old\n"}

- name: optional columns do not hide another delimiter
  origin: bulk
  steps:
  - write:
      data.csv: "id;city\n1;Kobe\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            skip_header_lines: 1
            allow_optional_columns: true
            columns: [{name: id, type: string}, {name: city, type: string}]
        out: {type: stdout}
  - {bulk: run job.yml, exit: 65, says: ["`delimiter: ';'`"]}

- name: columns from the header do not hide another delimiter
  origin: bulk
  steps:
  - write:
      data.csv: "id;city\n1;Kobe\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            match_by: header
        out: {type: stdout}
  - {bulk: run job.yml, exit: 65, says: ["`delimiter: ';'`"]}

- name: a title that is taken for the header is named as the cause
  origin: bulk
  steps:
  - write:
      data.csv: "Report\nid,city\n1,Kobe\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            match_by: header
        out: {type: stdout}
  - {bulk: run job.yml, exit: 65, says: [title, skip_header_lines]}

- name: a compressed file is not skipped as a header
  origin: bulk
  steps:
  - write:
      data.csv: {gzip: "id,city\n1,Kobe\n"}
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            skip_header_lines: 1
            columns: [{name: id, type: string}, {name: city, type: string}]
        out: {type: stdout}
  - {bulk: run job.yml, exit: 65, says: [data.csv, "`{type: gzip}` to `decoders`"]}

- name: a null that would split its row is refused
  origin: bulk
  steps:
  - write:
      data.csv: "1,\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns: [{name: id, type: string}, {name: city, type: string}]
        out: {type: file, path_prefix: out/a, file_ext: csv, formatter: {type: csv, delimiter: ' ', null_string: no value}}
  - {bulk: run job.yml, exit: 78, says: [null_string, delimiter]}

- name: a misread file is not skipped whole as its header
  origin: bulk
  steps:
  - write:
      packed: {bzip2: "id,city\n1,Kobe\n"}
      binary: "\0\x01\x02\x03"
      array: '[{"id":1,"city":"Kobe"}]'
      page: "<html><body>Forbidden</body></html>\n"
      plain: "id,city\n1,Kobe\n2,Nara\n"
      bare1: "id,city"
      bare2: "No data\r\n\x1a"
      job.yml: |
        in:
          type: file
          parser:
            type: csv
            skip_header_lines: 1
            columns: [{name: id, type: string}, {name: city, type: string}]
        out: {type: stdout}
  - {bulk: run job.yml --set in.path=packed, exit: 65, says: ["`{type: bzip2}` to `decoders`"]}
  - {bulk: run job.yml --set in.path=binary, exit: 65, says: [does not read as text]}
  - {bulk: run job.yml --set in.path=array, exit: 65, says: [JSON]}
  - {bulk: run job.yml --set in.path=page, exit: 65, says: [HTML]}
  - {bulk: run job.yml --set in.path=plain --set in.parser.charset=UTF-16LE, exit: 65, says: ["`charset`"]}
  - bulk: run job.yml --set in.path=plain --set in.parser.line_delimiter_recognized=CRLF
    exit: 65
    says: ["`line_delimiter_recognized`"]
  - {bulk: run job.yml --set in.path_prefix=bare --set in.parser.skip_header_lines=2, stdout: ""}

- name: columns that change places are noticed though another is renamed
  origin: bulk
  steps:
  - write:
      moved.csv: "last,first,town\nSato,Aki,Kobe\n"
      renamed.csv: "given,first,town\nAki,Sato,Kobe\n"
      job.yml: |
        in:
          type: file
          parser:
            type: csv
            skip_header_lines: 1
            columns: [{name: first, type: string}, {name: last, type: string}, {name: city, type: string}]
        out: {type: stdout}
  - {bulk: run job.yml --set in.path=moved.csv, exit: 65, says: ['no column "city"', "`match_by: header`"]}
  - {bulk: run job.yml --set in.path=renamed.csv, stdout: "Aki,Sato,Kobe\n"}

- name: a space after the delimiter is named as the cause
  origin: bulk
  steps:
  - write:
      data.csv: "1, 2024-01-02\n"
      job.yml: |
        in: {type: file, path: data.csv, parser: {type: csv, columns: [{name: id, type: long}, {name: day, type: date}]}}
        out: {type: stdout}
  - {bulk: run job.yml, exit: 65, says: ["`trim_if_not_quoted: true`"]}
