- name: each zip entry is a file with its own header, and clutter is skipped
  origin: bulk
  steps:
  - write:
      data: {base64: UEsDBBQAAAAAAAAAIQAAAAAAAAAAAAAAAAACAAAAZC9QSwMEFAAAAAgAAAAhAHX4p4oIAAAABgAAAAcAAABkL2IuY3N2y0zhMuQyAgBQSwMEFAAAAAgAAAAhADmc+wYGAAAABAAAABIAAABfX01BQ09TWC9kLy5fYi5jc3bLKs3LBgBQSwMEFAAAAAAAAAAhAI2Lbf8FAAAABQAAAAUAAABhLmNzdmlkCjMKUEsBAhQDFAAAAAAAAAAhAAAAAAAAAAAAAAAAAAIAAAAAAAAAAAAAAIABAAAAAGQvUEsBAhQDFAAAAAgAAAAhAHX4p4oIAAAABgAAAAcAAAAAAAAAAAAAAIABIAAAAGQvYi5jc3ZQSwECFAMUAAAACAAAACEAOZz7BgYAAAAEAAAAEgAAAAAAAAAAAAAAgAFNAAAAX19NQUNPU1gvZC8uX2IuY3N2UEsBAhQDFAAAAAAAAAAhAI2Lbf8FAAAABQAAAAUAAAAAAAAAAAAAAIABgwAAAGEuY3N2UEsFBgAAAAAEAAQA2AAAAKsAAAAAAA==}
      job.yml: |
        in: {type: file, path: data, decoders: [{type: zip}], parser: {type: csv, skip_header_lines: 1, columns: [{name: id, type: long}]}}
        out: {type: stdout}
  - {bulk: run job.yml, stdout: "1\n2\n3\n"}

- name: a zip archive inside gzip is read
  origin: bulk
  steps:
  - write:
      data: {gzip: {base64: UEsDBBQAAAAAAAAAIQBVz1XPCAAAAAgAAAAFAAAAYS5jc3ZpZAoxMjM0ClBLAQIUAxQAAAAAAAAAIQBVz1XPCAAAAAgAAAAFAAAAAAAAAAAAAACAAQAAAABhLmNzdlBLBQYAAAAAAQABADMAAAArAAAAAAA=}}
      job.yml: |
        in: {type: file, path: data, decoders: [{type: gzip}, {type: zip}], parser: {type: csv, skip_header_lines: 1, columns: [{name: id, type: long}]}}
        out: {type: stdout}
  - {bulk: run job.yml, stdout: "1234\n"}

- name: a bad record in a zip archive is named by its entry
  origin: bulk
  steps:
  - write:
      job.yml: |
        in: {type: file, path: data, decoders: [{type: zip}], parser: {type: csv, skip_header_lines: 1, columns: [{name: id, type: long}]}}
        out: {type: 'null'}
  - write:
      data: {base64: UEsDBBQAAAAIAAAAIQBDHeDsBwAAAAUAAAAFAAAAYS5jc3bLTOGq4AIAUEsBAhQDFAAAAAgAAAAhAEMd4OwHAAAABQAAAAUAAAAAAAAAAAAAAIABAAAAAGEuY3N2UEsFBgAAAAABAAEAMwAAACoAAAAAAA==}
  - {bulk: run job.yml, exit: 65, says: [data/a.csv, line 2]}

- name: a zip archive that is altered, cut short or empty is a data error
  origin: bulk
  steps:
  - write:
      job.yml: |
        in: {type: file, path: data, decoders: [{type: zip}], parser: {type: csv, skip_header_lines: 1, columns: [{name: id, type: long}]}}
        out: {type: 'null'}
  - write:
      data: {base64: UEsDBBQAAAAAAAAAIQBVz1XPCAAAAAgAAAAFAAAAYS5jc3ZpZAoxMjM1ClBLAQIUAxQAAAAAAAAAIQBVz1XPCAAAAAgAAAAFAAAAAAAAAAAAAACAAQAAAABhLmNzdlBLBQYAAAAAAQABADMAAAArAAAAAAA=}
  - {bulk: run job.yml, exit: 65, says: [data/a.csv, checksum]}
  - write:
      data: {base64: UEsDBBQAAAAAAAAAIQBVz1XPCAAAAAgAAAAFAAAAYS5jc3ZpZAoxMjM0ClBLAQIUAxQAAAAAAAAAIQBVz1XPCAAAAAgAAAAFAAAAAAAAAAAAAACAAQA=}
  - {bulk: run job.yml, exit: 65, says: [data]}
  - write: {data: ''}
  - {bulk: run job.yml, exit: 65, says: [data]}

- name: a zip entry that cannot be read is never skipped
  origin: bulk
  steps:
  - write:
      job.yml: |
        in: {type: file, path: data, decoders: [{type: zip}], parser: {type: csv, skip_header_lines: 1, columns: [{name: id, type: long}]}}
        out: {type: 'null'}
  - write:
      data: {base64: UEsDBC4AAAAMAAAAIQAP6VvNLAAAAAUAAAAFAAAAYS5jc3ZCWmg5MUFZJlNZMr47sQAAAkkAABAgAAQgIAAwzTQZkK44u5IpwoSBlfHdiFBLAQIuAy4AAAAMAAAAIQAP6VvNLAAAAAUAAAAFAAAAAAAAAAAAAACAAQAAAABhLmNzdlBLBQYAAAAAAQABADMAAABPAAAAAAA=}
  - {bulk: run job.yml, exit: 65, says: [data/a.csv, deflate]}
  - write:
      data: {base64: UEsDBBQAAAAAAAAAIQAP6VvNBQAAAAUAAAABAAAAYWlkCjEKUEsDBBQAAAAAAAAAIQDMunbmBQAAAAUAAAABAAAAYWlkCjIKUEsBAhQDFAAAAAAAAAAhAA/pW80FAAAABQAAAAEAAAAAAAAAAAAAAIABAAAAAGFQSwECFAMUAAAAAAAAACEAzLp25gUAAAAFAAAAAQAAAAAAAAAAAAAAgAEkAAAAYVBLBQYAAAAAAgACAF4AAABIAAAAAAA=}
  - {bulk: run job.yml, exit: 65, says: [one name]}

- name: joined xz streams are one
  origin: bulk
  steps:
  - write:
      data: {base64: /Td6WFoAAATm1rRGAgAhAQwAAACPmEGcAQAFaWQKMQoyAAAAKcvCVcdKa4MAAR4GwS+kHR+2830BAAAAAARZWv03elhaAAAE5ta0RgIAIQEMAAAAj5hBnAEAATMKAAAA/60Ykhv6wtwAARoC3C6lfh+2830BAAAAAARZWg==}
      job.yml: |
        in: {type: file, path: data, decoders: [{type: xz}], parser: {type: csv, skip_header_lines: 1, columns: [{name: id, type: long}]}}
        out: {type: stdout}
  - {bulk: run job.yml, stdout: "1\n23\n"}

- name: an xz file that is altered or cut short is a data error
  origin: bulk
  steps:
  - write:
      job.yml: |
        in: {type: file, path: data, decoders: [{type: xz}], parser: {type: csv, skip_header_lines: 1, columns: [{name: id, type: long}]}}
        out: {type: 'null'}
  - write:
      data: {base64: /Td6WFoAAATm1rRGAgAhAQwAAACPmEGcAQAGaWQKMQozCgAANM6zqqDys6MAAR8HFi64cx+2830BAAAAAARZWg==}
  - {bulk: run job.yml, exit: 65, says: [data]}
  - write:
      data: {base64: /Td6WFoAAATm1rRGAgAhAQwAAACPmEGcAQAGaWQKMQoyCgAANM6zqqDys6MAAR8HFi64cx+2830BAAAA}
  - {bulk: run job.yml, exit: 65, says: [data, cut short]}

- name: joined zstd frames are one, and a cut one is a data error
  origin: bulk
  steps:
  - write:
      data: {base64: KLUv/SAEIQAAaWQKMSi1L/0gAhEAADIK}
      job.yml: |
        in: {type: file, path: data, decoders: [{type: zstd}], parser: {type: csv, skip_header_lines: 1, columns: [{name: id, type: long}]}}
        out: {type: stdout}
  - {bulk: run job.yml, stdout: "12\n"}
  - write:
      data: {base64: KLUv/SAGMQAAaWQKMQ==}
  - {bulk: run job.yml, exit: 65, says: [data, cut short]}

- name: what zstd writes reads back, also with no rows
  origin: bulk
  steps:
  - write:
      pack.yml: |
        in: {type: config, columns: [{name: id, type: long}], values: [[[1], [2]], []]}
        out: {type: file, path_prefix: out/r_, file_ext: zst, encoders: [{type: zstd, level: 19}], formatter: {type: csv, header_line: false}}
      unpack.yml: |
        in: {type: file, path_prefix: out/, decoders: [{type: zstd}], parser: {type: csv, columns: [{name: id, type: long}]}}
        out: {type: stdout}
  - bulk: run pack.yml
  - {bulk: run unpack.yml, stdout: "1\n2\n", says: [r_001.00.zst]}

- name: rows added after a gzip member stop the job, and a final line end does not
  origin: bulk
  steps:
  - write:
      data: {parts: [{gzip: "id\n1\n"}, "\n"]}
      job.yml: |
        in: {type: file, path: data, decoders: [{type: gzip}], parser: {type: csv, skip_header_lines: 1, columns: [{name: id, type: long}]}}
        out: {type: stdout}
  - {bulk: run job.yml, stdout: "1\n"}
  - write:
      data: {parts: [{gzip: "id\n1\n"}, "2\n"]}
  - {bulk: run job.yml, exit: 65, says: [data, follow]}

- name: a large gzip output reads back with all its blocks, in order
  origin: bulk
  steps:
  - write:
      data:
        parts: ["first\n", {text: "abcdefghijklmnopqrstuvwxyz\n", times: 200000}, "last\n"]
      job.yml: |
        in: {type: file, path: data, parser: {type: csv, columns: [{name: text, type: string}]}}
        out: {type: file, path_prefix: out/r_, file_ext: gz, encoders: [{type: gzip, level: 1}], formatter: {type: csv, newline: LF, header_line: false}}
      back.yml: |
        in: {type: file, path: out/r_000.00.gz, decoders: [{type: gzip}], parser: {type: csv, columns: [{name: text, type: string}]}}
        filters: [{type: row, where: "text != 'abcdefghijklmnopqrstuvwxyz'"}]
        out: {type: stdout}
  - bulk: run job.yml
  - {bulk: run back.yml, stdout: "first\nlast\n", says: ['200,000']}
