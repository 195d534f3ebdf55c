in:
  type: file
  path_prefix: in/
  incremental: false
  parser:
    type: csv
    columns:
    - {name: id, type: long}
    - {name: note, type: string}
out:
  type: file
  path_prefix: /proc/self/cwd/out/r_
  file_ext: csv
  if_exists: replace
  formatter: {type: csv, newline: LF, header_line: false}
