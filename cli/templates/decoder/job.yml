in:
  type: file
  path: FOLDER/sample.csv
  decoders:
  - {type: NAME, from: '5', to: x}
  parser:
    type: csv
    columns:
    - {name: id, type: long}
    - {name: name, type: string}
    - {name: card, type: string}
out: {type: stdout}
