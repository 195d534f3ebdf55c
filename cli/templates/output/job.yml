in:
  type: file
  path: FOLDER/sample.csv
  parser:
    type: csv
    columns:
    - {name: id, type: long}
    - {name: name, type: string}
    - {name: card, type: string}
out: {type: NAME, path: FOLDER/rows.log}
