- name: the input is what the command prints on the chosen stream
  origin: bulk
  steps:
  - write:
      job.yml: |
        in:
          type: command
          command: cat; echo $FIRST; echo 2 >&2
          parser: {type: csv, columns: [{name: id, type: long}]}
        out: {type: stdout}
  - {bulk: run job.yml -c diff.yml, env: {FIRST: '1'}, stdout: "1\n"}
  - {bulk: run job.yml -c diff.yml --set in.pipe=stderr, env: {FIRST: '1'}, stdout: "2\n"}
  - {bulk: run job.yml --set in.pipe=both, exit: 78, says: ['stdout, stderr']}

- name: a failed input command commits nothing, and is not quoted
  origin: bulk
  steps:
  - write:
      job.yml: |
        in:
          type: command
          command: 'echo 1; : -phunter2; exit $STATUS'
          parser: {type: csv, columns: [{name: id, type: long}]}
        out: {type: file, path: out/a.csv, formatter: {type: csv}}
  - {bulk: run job.yml -l debug, env: {STATUS: '3'}, exit: 65, says: ['`in.command` failed with exit status 3'], never_says: [hunter2]}
  - {bulk: run job.yml, env: {STATUS: '75'}, exit: 75}
  - {bulk: run job.yml --set in.command=no-such-program, exit: 78, says: [not found]}
  - {bulk: run job.yml --set in.pipe=none, exit: 78, never_says: [hunter2]}
  - {folder: out, holds: {}}

- name: a failed command anywhere in a pipeline fails the job
  origin: bulk
  steps:
  - write:
      job.yml.liquid: |
        in:
          type: command
          command: '{{ env.COMMAND }}'
          parser: {type: csv, columns: [{name: id, type: long}]}
        out: {type: file, path: out/a.csv, formatter: {type: csv}}
  - {bulk: run job.yml.liquid, env: {COMMAND: '(echo 1; exit 3) | cat'}, exit: 65, says: [status 3]}
  - {bulk: run job.yml.liquid, env: {COMMAND: 'false | yes 1 | head -n 1'}, exit: 65}
  - {bulk: run job.yml.liquid, env: {COMMAND: 'for n in 1 2; do test $n = 2 | cat; done'}, exit: 65}
  - {bulk: run job.yml.liquid, env: {COMMAND: 'echo 1 | false; echo 2'}, exit: 65}
  - {bulk: run job.yml.liquid, env: {COMMAND: 'echo 1$(false | cat)'}, exit: 65, says: [pipeline]}
  - {bulk: run job.yml.liquid, env: {COMMAND: 'f() { false | cat; }; f; echo 1'}, exit: 65}
  - {folder: out, holds: {}}

- name: a pipeline that ends early, or that the command tests, has not failed
  origin: bulk
  steps:
  - write:
      job.yml.liquid: |
        in:
          type: command
          command: '{{ env.COMMAND }}'
          parser: {type: csv, columns: [{name: id, type: long}]}
        out: {type: stdout}
  - {bulk: run job.yml.liquid, env: {COMMAND: 'yes 1 | head -n 2 && echo 3'}, stdout: "1\n1\n3\n"}
  - {bulk: run job.yml.liquid, env: {COMMAND: 'if echo a | grep -q b; then echo 1; else echo 2; fi'}, stdout: "2\n"}
  - {bulk: run job.yml.liquid, env: {COMMAND: '{ false || true; } | cat; echo $#'}, stdout: "0\n"}

- name: guess and preview read a command that never ends
  origin: bulk
  steps:
  - write:
      seed.yml: |
        in: {type: command, command: 'echo id,city; yes 1,Osaka-Osaka-Osaka-Osaka-Osaka-Osaka-Osaka-Osaka'}
        out: {type: stdout}
  - {bulk: guess seed.yml -o job.yml}
  - {bulk: preview job.yml}
  - {yaml: job.yml, has: {in: {parser: {skip_header_lines: 1}}}}

- name: an output command runs once, or for each task if it uses INDEX
  origin: bulk
  steps:
  - write:
      in/a.csv: "1\n"
      in/b.csv: "2\n"
      job.yml.liquid: |
        in: {type: file, path_prefix: in/, parser: {type: csv, columns: [{name: id, type: long}]}}
        out: {type: command, command: '{{ env.COMMAND }}', formatter: {type: csv, newline: LF}}
  - {bulk: run job.yml.liquid, env: {COMMAND: 'cat > out/all'}}
  - {bulk: run job.yml.liquid, env: {COMMAND: 'cat > out/$INDEX.$SEQID'}}
  - {bulk: run job.yml.liquid --set exec.min_output_tasks=2, env: {COMMAND: 'cat > out/all'}}
  - {folder: out, holds: {all: "id\n1\n2\n", '0.0': "id\n1\n", '1.0': "id\n2\n"}}
  - {bulk: run job.yml.liquid, env: {COMMAND: 'cat | tr 12 34'}, stdout: "id\n3\n4\n"}
  - {bulk: run job.yml.liquid, env: {COMMAND: 'cat > /dev/null; exit 4'}, exit: 65, says: [status 4, a rerun repeats]}

- name: an output command that stops reading fails the job
  origin: bulk
  steps:
  - write:
      in.csv: {text: "1234567890\n", times: 100000}
      job.yml: |
        in: {type: file, path: in.csv, parser: {type: csv, columns: [{name: id, type: long}]}}
        out: {type: command, command: head -n 1, formatter: {type: csv}}
  - {bulk: run job.yml, exit: 65, says: [before it had read all the rows]}

- name: a pipeline with a syntax error is not quoted
  origin: bulk
  steps:
  - write:
      job.yml: |
        in:
          type: command
          command: 'echo -phunter2 | ) cat'
          parser: {type: csv, columns: [{name: id, type: long}]}
        out: {type: stdout}
  - {bulk: run job.yml, exit: 78, says: [syntax error], never_says: [hunter2]}
