# Loads a CSV file into Parquet. From the root of the repository:
#
#     cargo run --release -- run examples/orders/job.yml
in:
  type: file
  path: examples/orders/orders.csv
  parser:
    type: csv
    skip_header_lines: 1
    default_timezone: Europe/Paris
    columns:
      - {name: id, type: long}
      - {name: ordered_at, type: timestamp, format: '%Y-%m-%d %H:%M:%S'}
      - {name: item, type: string}
      - {name: quantity, type: long}
      - {name: price, type: decimal, precision: 10, scale: 2}
      - {name: gift, type: boolean}
      - {name: note, type: string}
out:
  type: file
  path_prefix: examples/orders/out/orders_
  file_ext: parquet
  formatter: {type: parquet}
