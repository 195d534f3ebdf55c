- name: gzip and bzip2 decode, whatever the file is called
  origin: embulk
  steps:
  - write:
      a.dat:
        gzip: |
          id,text
          1,北海道
          2,"a,b"
      b.dat:
        bzip2:
          text: "id,text\r\n1,北海道\n2,\"a,b\"\n"
          charset: cp932
      c.json.gz:
        gzip: |
          {"id": 1, "text": "沖縄"}
      plain.gz: |
        1,not compressed
      job1.yml: |
        in:
          type: file
          path_prefix: a.dat
          decoders:
          - {type: gzip}
          parser:
            type: csv
            skip_header_lines: 1
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/a_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
      job2.yml: |
        in:
          type: file
          path_prefix: b.dat
          decoders:
          - {type: bzip2}
          parser:
            type: csv
            skip_header_lines: 1
            charset: MS932
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/b_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
      job3.yml: |
        in:
          type: file
          path_prefix: c.json
          decoders:
          - {type: gzip}
          parser:
            type: json
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/c_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
      job4.yml: |
        in:
          type: file
          path_prefix: plain.gz
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/d_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job1.yml
  - bulk: run job2.yml
  - bulk: run job3.yml
  - bulk: run job4.yml
  - folder: out
    holds:
      a_000.00.csv: |
        1,北海道
        2,"a,b"
      b_000.00.csv: |
        1,北海道
        2,"a,b"
      c_000.00.csv: |
        1,沖縄
      d_000.00.csv: |
        1,not compressed

- name: joined members are one stream
  origin: embulk
  steps:
  - write:
      gzip.dat:
        parts:
        - gzip: |-
            id,text
            1,a
            2,sp
        - gzip: |
            lit
        - gzip: |
            3,c
      bzip2.dat:
        parts:
        - bzip2: |-
            id,text
            1,a
            2,sp
        - bzip2: |
            lit
        - bzip2: |
            3,c
      job1.yml: |
        in:
          type: file
          path_prefix: gzip.dat
          decoders:
          - {type: gzip}
          parser:
            type: csv
            skip_header_lines: 1
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/a_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
      job2.yml: |
        in:
          type: file
          path_prefix: bzip2.dat
          decoders:
          - {type: bzip2}
          parser:
            type: csv
            skip_header_lines: 1
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/b_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job1.yml
  - bulk: run job2.yml
  - folder: out
    holds:
      a_000.00.csv: |
        1,a
        2,split
        3,c
      b_000.00.csv: |
        1,a
        2,split
        3,c

- name: a gzip file with a stored name and zero padding
  origin: embulk
  steps:
  - write:
      data.csv.gz:
        parts:
        - base64: H4sICADxU2UC/29yaWdpbmFsLmNzdgAz1HnaM/3Z1u0vGydzGekoJeokKXEBAHun/9AUAAAA
        - text: "\0"
          times: 512
      job.yml: |
        in:
          type: file
          path_prefix: data
          decoders:
          - {type: gzip}
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        1,北海道
        2,"a,b"

- name: compressed emptiness has no rows
  origin: embulk
  steps:
  - write:
      gzip.dat:
        gzip: ''
      bzip2.dat:
        bzip2: ''
      job1.yml: |
        in:
          type: file
          path_prefix: gzip.dat
          decoders:
          - {type: gzip}
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/a_
          file_ext: csv.gz
          encoders:
          - {type: gzip}
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
      job2.yml: |
        in:
          type: file
          path_prefix: bzip2.dat
          decoders:
          - {type: bzip2}
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/b_
          file_ext: csv.bz2
          encoders:
          - {type: bzip2}
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job1.yml
  - bulk: run job2.yml
  - folder: out
    holds:
      a_000.00.csv.gz: ''
      b_000.00.csv.bz2: ''

- name: encoders with and without a level
  origin: embulk
  steps:
  - write:
      data.csv: |
        1,北海道
        2,"a,b"
      job1.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/a_
          file_ext: csv.gz
          encoders:
          - {type: gzip}
          formatter: {type: csv}
      job2.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/b_
          file_ext: csv.gz
          encoders:
          - {type: gzip, level: 1}
          formatter: {type: csv}
      job3.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/c_
          file_ext: csv.bz2
          encoders:
          - {type: bzip2}
          formatter: {type: csv}
      job4.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/d_
          file_ext: csv.bz2
          encoders:
          - {type: bzip2, level: 1}
          formatter: {type: csv}
  - bulk: run job1.yml
  - bulk: run job2.yml
  - bulk: run job3.yml
  - bulk: run job4.yml
  - folder: out
    holds:
      a_000.00.csv.gz: "id,text\r\n1,北海道\r\n2,\"a,b\"\r\n"
      b_000.00.csv.gz: "id,text\r\n1,北海道\r\n2,\"a,b\"\r\n"
      c_000.00.csv.bz2: "id,text\r\n1,北海道\r\n2,\"a,b\"\r\n"
      d_000.00.csv.bz2: "id,text\r\n1,北海道\r\n2,\"a,b\"\r\n"

- name: the first of a chain is nearest the file
  origin: embulk
  steps:
  - write:
      data.csv.bz2.gz:
        gzip:
          bzip2: |
            1,北海道
            2,"a,b"
      mid/keep: ''
      pack.yml: |
        in:
          type: file
          path_prefix: data
          decoders:
          - {type: gzip}
          - {type: bzip2}
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: mid/m_
          file_ext: csv.gz.bz2
          encoders:
          - {type: bzip2}
          - {type: gzip}
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
      unpack.yml: |
        in:
          type: file
          path_prefix: mid/m_
          decoders:
          - {type: bzip2}
          - {type: gzip}
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run pack.yml
  - bulk: run unpack.yml
  - folder: out
    holds:
      r_000.00.csv: |
        1,北海道
        2,"a,b"

- name: a level out of range is refused
  origin: embulk
  steps:
  - write:
      data.csv: |
        1,北海道
        2,"a,b"
      job1.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          encoders:
          - {type: gzip, level: 12}
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
      job2.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          encoders:
          - {type: bzip2, level: 0}
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job1.yml
    exit: 78
  - bulk: run job2.yml
    exit: 78

- name: a damaged gzip file commits nothing
  origin: bulk
  steps:
  - write:
      data.csv.gz:
        base64: H4sIAAAAAAACAyXNuw1CQRQD0XyqoACCN/vfqpBIaB/pOjqOxr6/n99LWtnoZWeUg1lOVrnY5eaUh1tefBJ60CwxURsma8eEHZi0ExN3YfI=
      job.yml: |
        in:
          type: file
          path_prefix: data
          decoders:
          - {type: gzip}
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv.gz
  - folder: out
    holds: {}
  - write:
      data.csv.gz:
        base64: H4sIAAAAAAACAyXNuw1CQRQD0XyqoACCN/vfqpBIaB/pOjqOxr6/n99LWtnoZWeUg1lOVrnY5eaUh1tefBJ60CwxURsma8eEHZi0ExN3YfJuzIEHc+Gl5aM9/AFiFbJt
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv.gz
  - folder: out
    holds: {}
  - write:
      data.csv.gz:
        base64: H4sIAAAAAAACAyXNuw1CQRQD0XyqoACCN/vfqpBIaB/pOjqOxr6/n99LWtnoZWeUg1lOVrnY5eaUh1tefBJ60CwxURsma8eEHZi0ExN3YfJuzIEHc+Gl5aM9/AEAAAAAtgAAAA==
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv.gz
  - folder: out
    holds: {}
  - write:
      data.csv.gz: ''
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv.gz
  - folder: out
    holds: {}
  - write:
      data.csv.gz: |
        1,row 1
        2,row 2
        3,row 3
        4,row 4
        5,row 5
        6,row 6
        7,row 7
        8,row 8
        9,row 9
        10,row 10
        11,row 11
        12,row 12
        13,row 13
        14,row 14
        15,row 15
        16,row 16
        17,row 17
        18,row 18
        19,row 19
        20,row 20
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv.gz
  - folder: out
    holds: {}

- name: a damaged bzip2 file commits nothing
  origin: bulk
  steps:
  - write:
      data.csv.bz2:
        base64: QlpoOTFBWSZTWTuDXZsAACFZgAAQQAR/4AAAkIAgAGhFPU0095SmQIn+lUjTQ0ZjU57ob81SAAfRHENyqq3SAADEzzzUAABSlJJJJJKs
      job.yml: |
        in:
          type: file
          path_prefix: data
          decoders:
          - {type: bzip2}
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv.bz2
  - folder: out
    holds: {}
  - write:
      data.csv.bz2:
        parts:
        - bzip2: |
            1,row 1
            2,row 2
            3,row 3
            4,row 4
            5,row 5
            6,row 6
            7,row 7
            8,row 8
            9,row 9
            10,row 10
            11,row 11
            12,row 12
            13,row 13
            14,row 14
            15,row 15
            16,row 16
            17,row 17
            18,row 18
            19,row 19
            20,row 20
        - junk after the stream
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv.bz2
  - folder: out
    holds: {}

- name: a gzip member that ends at 32 KiB is not the last
  origin: bulk
  steps:
  - write:
      data.csv.gz:
        parts:
        - base64: H4sIEAAAAAAAAw==
        - text: x
          times: 32743
        - base64: ADPUSeQCAKRMt8QEAAAA
        - base64: H4sIEAAAAAAAAw==
        - text: x
          times: 32735
        - base64: ADPSSeICAImwL/0EAAAA
        - gzip: |
            3,c
      job.yml: |
        in:
          type: file
          path_prefix: data
          decoders:
          - {type: gzip}
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        1,a
        2,b
        3,c
