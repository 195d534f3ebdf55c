in: {last_path: in/b.csv}
out: {}
bulk:
  format: 1
  in:
    last_path: in/b.csv
    origin: /srv/jobs/diff
    files: {in/: "8 aeaf9f33 - 1700000000.000000000 a.csv\n4 fd2fb089 - 1700000000.000000000 b.csv\n"}
