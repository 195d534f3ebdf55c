- name: appended names sort after the earlier ones past 999
  origin: bulk
  steps:
  - write:
      out/r_998.00.csv: "0\n"
      job.yml: |
        in: {type: config, columns: [{name: id, type: long}], values: [[[1]], [], [[2]]]}
        out: {type: file, path_prefix: out/r_, file_ext: csv, if_exists: append, formatter: {type: csv, newline: LF, header_line: false}}
  - bulk: run job.yml
  - bulk: run job.yml
  - folder: out
    holds:
      r_998.00.csv: "0\n"
      r_999.00.csv: "1\n"
      r_x1000.00.csv: "2\n"
      r_x1001.00.csv: "1\n"
      r_x1002.00.csv: "2\n"

- name: a file that the run read is not removed as surplus
  origin: bulk
  steps:
  - write:
      out/r_001.00.csv: "1\n"
      out/r_002.00.csv: "stale\n"
      job.yml: |
        in: {type: file, path: ./out/r_001.00.csv, parser: {type: csv, columns: [{name: id, type: long}]}}
        out: {type: file, path_prefix: out/r_, file_ext: csv, formatter: {type: csv, newline: LF}}
  - bulk: run job.yml
  - folder: out
    holds: {r_000.00.csv: "id\n1\n", r_001.00.csv: "1\n"}

- name: a run with no tasks removes nothing
  origin: bulk
  steps:
  - write:
      out/r_000.00.csv: "earlier\n"
      job.yml: |
        in: {type: config, columns: [{name: id, type: long}], values: []}
        out: {type: file, path_prefix: out/r_, file_ext: csv, formatter: {type: csv}}
  - bulk: run job.yml
  - folder: out
    holds: {r_000.00.csv: "earlier\n"}

- name: if_exists lets an incremental run replace, and can forbid any run to
  origin: bulk
  steps:
  - write:
      in/a.csv: "1\n"
      in/b.csv: "2\n"
      job.yml: |
        in: {type: file, path_prefix: in/, parser: {type: csv, columns: [{name: id, type: long}]}}
        out: {type: file, path_prefix: out/r_, file_ext: csv, if_exists: replace, formatter: {type: csv, newline: LF}}
  - bulk: run job.yml -c diff.yml
  - write: {in/c.csv: "3\n"}
  - bulk: run job.yml -c diff.yml
  - {bulk: run job.yml --set out.if_exists=fail, exit: 78, says: [r_000.00.csv, if_exists]}
  - folder: out
    holds: {r_000.00.csv: "id\n3\n"}

- name: a sequence may give each task a folder
  origin: bulk
  steps:
  - write:
      job.yml: |
        in: {type: config, columns: [{name: id, type: long}], values: [[[1]], [[2]]]}
        out: {type: file, path_prefix: out/n=, sequence_format: '%d/part.', file_ext: csv, formatter: {type: csv, newline: LF}}
  - bulk: run job.yml
  - bulk: run job.yml --set out.if_exists=append
  - folder: out
    holds:
      n=0/part.csv: "id\n1\n"
      n=1/part.csv: "id\n2\n"
      n=2/part.csv: "id\n1\n"
      n=3/part.csv: "id\n2\n"

- name: a name that is a folder is refused before anything is written
  origin: bulk
  steps:
  - write:
      out/r_001.00.csv/keep: ''
      job.yml: |
        in: {type: config, columns: [{name: id, type: long}], values: [[[1]], [[2]]]}
        out: {type: file, path_prefix: out/r_, file_ext: csv, formatter: {type: csv}}
  - {bulk: run job.yml, exit: 78, says: [r_001.00.csv, folder]}
  - folder: out
    holds: {r_001.00.csv/keep: ''}

- name: a device is written directly, as one file
  origin: bulk
  steps:
  - write:
      in/a.csv: "1\n"
      in/b.csv: "2\n"
      job.yml: |
        in: {type: file, path_prefix: in/, parser: {type: csv, columns: [{name: id, type: long}]}}
        out: {type: file, path_prefix: /dev/stdout, sequence_format: '', file_ext: '', formatter: {type: csv, newline: LF}}
  - {bulk: run job.yml, stdout: "id\n1\n2\n"}
  - {bulk: run job.yml --set out.path_prefix=/dev/full, exit: 75, says: [/dev/full]}
