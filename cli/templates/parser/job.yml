in:
  type: file
  path: FOLDER/sample.csv
  parser: {type: NAME}
out: {type: stdout}
