in:
  type: file
  path: FOLDER/sample.csv
  parser:
    type: csv
    columns:
    - {name: id, type: long}
    - {name: name, type: string}
    - {name: card, type: string}
out:
  type: file
  path: /dev/stdout
  formatter: {type: csv, header_line: false, newline: LF}
  encoders:
  - {type: NAME}
