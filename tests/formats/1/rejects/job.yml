in:
  type: file
  path_prefix: in/
  parser:
    type: csv
    columns:
    - {name: id, type: long}
    - {name: size, type: string}
    - {name: note, type: string}
filters:
- {type: typecast, columns: [{name: size, type: long}]}
out:
  type: file
  path_prefix: /proc/self/cwd/out/r_
  file_ext: csv
  if_exists: append
  formatter: {type: csv, newline: LF, header_line: false, charset: ISO-8859-1}
