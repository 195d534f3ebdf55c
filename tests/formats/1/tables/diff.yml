in: {}
out: {}
bulk:
  format: 1
  tables:
    a:
      in:
        last_record: [1]
