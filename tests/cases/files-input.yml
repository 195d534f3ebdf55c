- name: a missing exact path is a config error, and a glob with no match is not
  origin: bulk
  steps:
  - write:
      data/a.csv: "1\n"
      exact.yml: |
        in: {type: file, path: [data/a.csv, data/b.csv], parser: {type: csv, columns: [{name: id, type: long}]}}
        out: {type: stdout}
      glob.yml: |
        in: {type: file, path: ['data/*.tsv', data/a.csv], parser: {type: csv, columns: [{name: id, type: long}]}}
        out: {type: stdout}
  - {bulk: run exact.yml, exit: 78, stdout: '', says: [data/b.csv]}
  - {bulk: run glob.yml, stdout: "1\n"}

- name: a URL is no local path, and its password is not shown
  origin: bulk
  steps:
  - write:
      in.yml: |
        in: {type: file, path_prefix: 'sftp://ana:hunter2@files.invalid/in/', parser: {type: csv, columns: [{name: id, type: long}]}}
        out: {type: stdout}
      out.yml: |
        in: {type: config, columns: [{name: id, type: long}], values: [[[1]]]}
        out: {type: file, path_prefix: 's3://bucket/r_', file_ext: csv, formatter: {type: csv}}
  - {bulk: run in.yml, exit: 78, says: [path_prefix, URL], never_says: [hunter2]}
  - {bulk: run out.yml, exit: 78, says: [path_prefix, URL]}

- name: a file input needs exactly one of path_prefix and path
  origin: bulk
  steps:
  - write:
      neither.yml: |
        in: {type: file, parser: {type: csv, columns: [{name: id, type: long}]}}
        out: {type: stdout}
      both.yml: |
        in: {type: file, path: a, path_prefix: a, parser: {type: csv, columns: [{name: id, type: long}]}}
        out: {type: stdout}
  - {bulk: run neither.yml, exit: 78, says: [path_prefix]}
  - {bulk: run both.yml, exit: 78, says: [not both]}

- name: a pattern chooses files, and small ones share a task, each with its header
  origin: bulk
  steps:
  - write:
      data/a.csv: "id\n1\n"
      data/b.csv: "id\n2\n"
      data/b.csv.tmp: "id\n0\n"
      data/c.csv: "id\n3\n"
      job.yml: |
        in:
          type: file
          path_prefix: data/
          path_match_pattern: '\.csv$'
          min_task_size: 10
          parser: {type: csv, skip_header_lines: 1, columns: [{name: id, type: long}]}
        out: {type: file, path_prefix: out/r_, file_ext: csv, formatter: {type: csv, newline: LF}}
  - bulk: run job.yml
  - folder: out
    holds: {r_000.00.csv: "id\n1\n2\n", r_001.00.csv: "id\n3\n"}

- name: files past the count limit, late ones too, load on later runs
  origin: bulk
  steps:
  - write:
      data/m.csv: "1\n"
      job.yml: |
        in: {type: file, path_prefix: data/, total_file_count_limit: 2, parser: {type: csv, columns: [{name: id, type: long}]}}
        out: {type: stdout}
  - {bulk: run job.yml -c diff.yml, stdout: "1\n"}
  - write: {data/a.csv: "2\n", data/b.csv: "3\n", data/c.csv: "4\n", data/z.csv: "5\n"}
  - {bulk: run job.yml -c diff.yml, stdout: "2\n3\n"}
  - {bulk: run job.yml -c diff.yml, stdout: "4\n5\n"}
  - {bulk: run job.yml -c diff.yml, stdout: ''}

- name: a young file is left for a later run
  origin: bulk
  steps:
  - write:
      data/a.csv: "1\n"
      job.yml: |
        in: {type: file, path_prefix: data/, min_file_age: 1h, parser: {type: csv, columns: [{name: id, type: long}]}}
        out: {type: stdout}
  - {bulk: run job.yml -c diff.yml, stdout: '', says: [min_file_age, data/a.csv]}
  - {bulk: run job.yml -c diff.yml --set in.min_file_age=0, stdout: "1\n"}

- name: a respelled prefix keeps the cursor, whether bulk or Embulk wrote it
  origin: bulk
  steps:
  - write:
      data/a.csv: "1\n"
      data/b.csv: "2\n"
      diff.yml: "in: {last_path: ./data/a.csv}\nout: {}\n"
      job.yml: |
        in: {type: file, path_prefix: data/, parser: {type: csv, columns: [{name: id, type: long}]}}
        out: {type: stdout}
  - {bulk: run job.yml -c diff.yml, stdout: "2\n"}
  - write: {data/c.csv: "3\n"}
  - {bulk: run job.yml -c diff.yml --set in.path_prefix=out/../data, stdout: "3\n"}
  - {bulk: run job.yml -c diff.yml --set in.path_prefix=.//data/, stdout: ''}
  - yaml: diff.yml
    has: {in: {last_path: ./data/c.csv}}

- name: after a diff from Embulk, a late file loads and a changed one stops the job
  origin: bulk
  steps:
  - write:
      data/f9.csv: "9\n"
      diff.yml: "in: {last_path: data/f9.csv}\nout: {}\n"
      job.yml: |
        in: {type: file, path_prefix: data/, parser: {type: csv, columns: [{name: id, type: long}]}}
        out: {type: stdout}
  - {bulk: run job.yml -c diff.yml, stdout: ''}
  - write: {data/f9.csv: "9\n", data/f10.csv: "10\n"}
  - {bulk: run job.yml -c diff.yml, stdout: "10\n"}
  - write: {data/f9.csv: "8\n"}
  - {bulk: run job.yml -c diff.yml, exit: 65, says: [data/f9.csv, on_changed_file]}

- name: unusual names are remembered as they are
  origin: bulk
  steps:
  - write:
      data/010: "1\n"
      data/1.10: "2\n"
      data/<<: "3\n"
      'data/a: [b] #c': "4\n"
      "data/null \t\r\n%20": "5\n"
      data/売上: "6\n"
      job.yml: |
        in: {type: file, path_prefix: data/, parser: {type: csv, columns: [{name: id, type: long}]}}
        out: {type: stdout}
  - {bulk: run job.yml -c diff.yml, stdout: "1\n2\n3\n4\n5\n6\n"}
  - {bulk: run job.yml -c diff.yml, stdout: ''}

- name: config cells keep their exact value
  origin: bulk
  steps:
  - write:
      job.yml: |
        in:
          type: config
          columns:
          - {name: code, type: string}
          - {name: price, type: decimal, scale: 2}
          - {name: day, type: date, format: '%d/%m/%Y'}
          - {name: count, type: long}
          values:
          - - [0123, 12345678901234567890.10, 02/01/2024, 1_000]
          - - [1.10, '7', ~, 2.0]
        out: {type: stdout, prints_column_names: true}
  - bulk: run job.yml
    stdout: |
      code,price,day,count
      0123,12345678901234567890.10,02/01/2024,1000
      1.10,7.00,,2

- name: a short config row is a config error that names the column
  origin: bulk
  steps:
  - write:
      job.yml: |
        in: {type: config, columns: [{name: id, type: long}, {name: weight, type: long}], values: [[[1, 2], [3]]]}
        out: {type: 'null'}
  - {bulk: run job.yml, exit: 78, says: [weight]}
