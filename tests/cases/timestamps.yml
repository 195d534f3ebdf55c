- name: default formats from year 0001 to 9999
  origin: embulk
  steps:
  - write:
      data.csv: |
        0001-01-01 00:00:00.0 +0000
        0099-12-31 23:59:59.5 +0000
        1582-10-10 12:00:00.000 +0000
        1600-02-29 00:00:00.0 Z
        1677-09-20 00:00:00.000001 UTC
        1969-12-31 23:59:59.999999 +0000
        1970-01-01 09:00:00.0 +0900
        2000-02-29 23:30:00.25 -0530
        2038-01-19 03:14:08.0 +00:00
        2262-04-12 00:00:00.123456000 +0000
        9999-12-31 23:59:59.999999 +0000
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: at, type: timestamp}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        0001-01-01 00:00:00.000000 +0000
        0099-12-31 23:59:59.500000 +0000
        1582-10-10 12:00:00.000000 +0000
        1600-02-29 00:00:00.000000 +0000
        1677-09-20 00:00:00.000001 +0000
        1969-12-31 23:59:59.999999 +0000
        1970-01-01 00:00:00.000000 +0000
        2000-03-01 05:00:00.250000 +0000
        2038-01-19 03:14:08.000000 +0000
        2262-04-12 00:00:00.123456 +0000
        9999-12-31 23:59:59.999999 +0000

- name: everyday numeric formats
  origin: embulk
  steps:
  - write:
      data.csv: |
        2024-02-29|2024/12/31 23:59|20240102030405|31.01.2024|12/31/68|2024年4月1日 9時05分|2024-366|240229|2024-12-31 24:00:00
        2024-3-5|2024/1/2   3:04|19991231235959|1.2.2024|01/01/69|2024年12月25日18時30分|2023-060|991231|2024-06-01 0:0:0
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            columns:
            - {name: t1, type: timestamp, format: '%Y-%m-%d'}
            - {name: t2, type: timestamp, format: '%Y/%m/%d %H:%M'}
            - {name: t3, type: timestamp, format: '%Y%m%d%H%M%S'}
            - {name: t4, type: timestamp, format: '%d.%m.%Y'}
            - {name: t5, type: timestamp, format: '%m/%d/%y'}
            - {name: t6, type: timestamp, format: '%Y年%m月%d日 %H時%M分'}
            - {name: t7, type: timestamp, format: '%Y-%j'}
            - {name: t8, type: timestamp, format: '%y%m%d'}
            - {name: t9, type: timestamp, format: '%F %T'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%Y-%m-%d %H:%M:%S', delimiter: '|'}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        2024-02-29 00:00:00|2024-12-31 23:59:00|2024-01-02 03:04:05|2024-01-31 00:00:00|2068-12-31 00:00:00|2024-04-01 09:05:00|2024-12-31 00:00:00|2024-02-29 00:00:00|2025-01-01 00:00:00
        2024-03-05 00:00:00|2024-01-02 03:04:00|1999-12-31 23:59:59|2024-02-01 00:00:00|1969-01-01 00:00:00|2024-12-25 18:30:00|2023-03-01 00:00:00|1999-12-31 00:00:00|2024-06-01 00:00:00

- name: names, twelve-hour clocks and composites
  origin: embulk
  steps:
  - write:
      data.csv: "10/Oct/2023:13:55:36 -0700|Tue, 02 Jan 2024 03:04:05 GMT|March  5, 2024 12:15 AM|07/04/21 01:02:03 PM|Sun Jul  4 05:06:07 2021|Sun Jul  4 05:06:07 JST 2021| 4-Jul-2021 05:06|07/04/21\t\
        05:06:07 %|1905-06-07  8\n01/JAN/2024:00:00:00 +0900|sunday, 1 september 2024 23:00:00 +0100|Dec 25, 2024 12:15 p.m.|07/04/21 11:59:59 am|||||\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            columns:
            - {name: t1, type: timestamp, format: '%d/%b/%Y:%H:%M:%S %z'}
            - {name: t2, type: timestamp, format: '%a, %d %b %Y %T %Z'}
            - {name: t3, type: timestamp, format: '%B %e, %Y %l:%M %p'}
            - {name: t4, type: timestamp, format: '%D %r'}
            - {name: t5, type: timestamp, format: '%c'}
            - {name: t6, type: timestamp, format: '%+'}
            - {name: t7, type: timestamp, format: '%v %R'}
            - {name: t8, type: timestamp, format: '%x%t%X %%'}
            - {name: t9, type: timestamp, format: '%C%y-%m-%d %k'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%Y-%m-%d %H:%M:%S', delimiter: '|'}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        2023-10-10 20:55:36|2024-01-02 03:04:05|2024-03-05 00:15:00|2021-07-04 13:02:03|2021-07-04 05:06:07|2021-07-03 20:06:07|2021-07-04 05:06:00|2021-07-04 05:06:07|1905-06-07 08:00:00
        2023-12-31 15:00:00|2024-09-01 22:00:00|2024-12-25 12:15:00|2021-07-04 11:59:59|(null)|(null)|(null)|(null)|(null)

- name: fractions and epochs
  origin: embulk
  steps:
  - write:
      data.csv: |
        2024-01-02T03:04:05.1Z|2024-01-02 03:04:05,007|20240102030405678|0|1700000000.25|1700000000123
        2024-01-02T03:04:05.123456789+09:00|2024-01-02 03:04:05,5||-1|-1.5|-1500
        9999-12-31T23:59:59.9999999999Z|2024-01-02 03:04:05,123456||253402300799|0.000000001|5
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            columns:
            - {name: t1, type: timestamp, format: '%FT%T.%N%z'}
            - {name: t2, type: timestamp, format: '%F %T,%L'}
            - {name: t3, type: timestamp, format: '%Y%m%d%H%M%S%L'}
            - {name: t4, type: timestamp, format: '%s', timezone: Asia/Tokyo}
            - {name: t5, type: timestamp, format: '%s.%N'}
            - {name: t6, type: timestamp, format: '%Q'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%Y-%m-%d %H:%M:%S.%N', delimiter: '|'}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        2024-01-02 03:04:05.100000000|2024-01-02 03:04:05.007000000|2024-01-02 03:04:05.678000000|1970-01-01 00:00:00.000000000|2023-11-14 22:13:20.250000000|2023-11-14 22:13:20.123000000
        2024-01-01 18:04:05.123456789|2024-01-02 03:04:05.500000000|(null)|1969-12-31 23:59:59.000000000|1969-12-31 23:59:58.500000000|1969-12-31 23:59:58.500000000
        9999-12-31 23:59:59.999999999|2024-01-02 03:04:05.123456000|(null)|9999-12-31 23:59:59.000000000|1970-01-01 00:00:00.000000001|1970-01-01 00:00:00.005000000

- name: offsets and zone names in the text
  origin: embulk
  steps:
  - write:
      data.csv: |
        2024-01-15 12:00:00 Z
        2024-01-15 12:00:00 UTC
        2024-01-15 12:00:00 GMT
        2024-01-15 12:00:00 +09
        2024-01-15 12:00:00 +0900
        2024-01-15 12:00:00 +09:00
        2024-01-15 12:00:00 -03:30
        2024-01-15 12:00:00 +05:45
        2024-01-15 12:00:00 -00:00
        2024-01-15 12:00:00 +09:00:30
        2024-01-15 12:00:00 GMT+9
        2024-01-15 12:00:00 UTC-05:00
        2024-01-15 12:00:00 +930
        2024-01-15 12:00:00 +9:30
        2024-01-15 12:00:00 +5.5
        2024-01-15 12:00:00 JST
        2024-01-15 12:00:00 jst
        2024-01-15 12:00:00 KST
        2024-01-15 12:00:00 EST
        2024-01-15 12:00:00 PST
        2024-01-15 12:00:00 HST
        2024-01-15 12:00:00 CET
        2024-01-15 12:00:00 CEST
        2024-01-15 12:00:00 BST
        2024-01-15 12:00:00 MSK
        2024-01-15 12:00:00 SGT
        2024-01-15 12:00:00 NZDT
        2024-01-15 12:00:00 Japan
        2024-01-15 12:00:00 Tokyo Standard Time
        2024-01-15 12:00:00 Pacific Daylight Time
        2024-01-15 12:00:00 pdt
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            columns:
            - {name: t1, type: timestamp, format: '%Y-%m-%d %H:%M:%S %z', timezone: Europe/Paris}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%Y-%m-%d %H:%M:%S', delimiter: '|'}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        2024-01-15 12:00:00
        2024-01-15 12:00:00
        2024-01-15 12:00:00
        2024-01-15 03:00:00
        2024-01-15 03:00:00
        2024-01-15 03:00:00
        2024-01-15 15:30:00
        2024-01-15 06:15:00
        2024-01-15 12:00:00
        2024-01-15 02:59:30
        2024-01-15 03:00:00
        2024-01-15 17:00:00
        2024-01-15 02:30:00
        2024-01-15 02:30:00
        2024-01-15 06:30:00
        2024-01-15 03:00:00
        2024-01-15 03:00:00
        2024-01-15 03:00:00
        2024-01-15 17:00:00
        2024-01-15 20:00:00
        2024-01-15 22:00:00
        2024-01-15 11:00:00
        2024-01-15 10:00:00
        2024-01-15 11:00:00
        2024-01-15 09:00:00
        2024-01-15 04:00:00
        2024-01-14 23:00:00
        2024-01-15 03:00:00
        2024-01-15 03:00:00
        2024-01-15 19:00:00
        2024-01-15 19:00:00

- name: zones as settings
  origin: embulk
  steps:
  - write:
      data.csv: |
        2023-01-15 12:00:00|2023-01-15 12:00:00|2023-01-15 12:00:00|2023-01-15 12:00:00|2023-01-15 12:00:00|2023-01-15 12:00:00|2023-01-15 12:00:00|2023-01-15 12:00:00|2023-01-15 12:00:00|2023-01-15 12:00:00
        2023-07-15 12:00:00|2023-07-15 12:00:00|2023-07-15 12:00:00|2023-07-15 12:00:00|2023-07-15 12:00:00|2023-07-15 12:00:00|2023-07-15 12:00:00|2023-07-15 12:00:00|2023-07-15 12:00:00|2023-07-15 12:00:00
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            columns:
            - {name: t1, type: timestamp, format: '%Y-%m-%d %H:%M:%S', timezone: UTC}
            - {name: t2, type: timestamp, format: '%Y-%m-%d %H:%M:%S', timezone: Asia/Tokyo}
            - {name: t3, type: timestamp, format: '%Y-%m-%d %H:%M:%S', timezone: JST}
            - {name: t4, type: timestamp, format: '%Y-%m-%d %H:%M:%S', timezone: '+09:00'}
            - {name: t5, type: timestamp, format: '%Y-%m-%d %H:%M:%S', timezone: '-0330'}
            - {name: t6, type: timestamp, format: '%Y-%m-%d %H:%M:%S', timezone: Asia/Kathmandu}
            - {name: t7, type: timestamp, format: '%Y-%m-%d %H:%M:%S', timezone: Europe/London}
            - {name: t8, type: timestamp, format: '%Y-%m-%d %H:%M:%S', timezone: Australia/Sydney}
            - {name: t9, type: timestamp, format: '%Y-%m-%d %H:%M:%S', timezone: EST5EDT}
            - {name: t10, type: timestamp, format: '%Y-%m-%d %H:%M:%S', timezone: Etc/GMT+9}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%m-%d %R', delimiter: '|'}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        01-15 12:00|01-15 03:00|01-15 03:00|01-15 03:00|01-15 15:30|01-15 06:15|01-15 12:00|01-15 01:00|01-15 17:00|01-15 21:00
        07-15 12:00|07-15 03:00|07-15 03:00|07-15 03:00|07-15 15:30|07-15 06:15|07-15 11:00|07-15 02:00|07-15 16:00|07-15 21:00

- name: local times around daylight changes, past and future
  origin: embulk
  steps:
  - write:
      data.csv: |
        2024-03-10 01:59:59|1950-07-01 12:00:00|2018-01-15 12:00:00
        2024-03-10 03:00:00|1952-07-01 12:00:00|2020-01-15 12:00:00
        2024-11-03 00:59:59|1880-01-01 00:00:00|
        2024-11-03 02:00:00|9999-12-31 23:59:59|
        2006-03-20 12:00:00||
        2100-07-01 12:00:00||
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            columns:
            - {name: t1, type: timestamp, format: '%Y-%m-%d %H:%M:%S', timezone: America/New_York}
            - {name: t2, type: timestamp, format: '%Y-%m-%d %H:%M:%S', timezone: Asia/Tokyo}
            - {name: t3, type: timestamp, format: '%Y-%m-%d %H:%M:%S', timezone: America/Sao_Paulo}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%Y-%m-%d %H:%M:%S', delimiter: '|'}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        2024-03-10 06:59:59|1950-07-01 02:00:00|2018-01-15 14:00:00
        2024-03-10 07:00:00|1952-07-01 03:00:00|2020-01-15 15:00:00
        2024-11-03 04:59:59|1879-12-31 14:41:01|(null)
        2024-11-03 07:00:00|9999-12-31 14:59:59|(null)
        2006-03-20 17:00:00|(null)|(null)
        2100-07-01 16:00:00|(null)|(null)

- name: defaults fill what a column leaves out
  origin: embulk
  steps:
  - write:
      data.csv: |
        2024/05/01 09:00|2024/05/01 09:00|08:30|23:00:00|Dec 24 18:00:00|2021-02
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            default_timezone: Asia/Tokyo
            default_timestamp_format: '%Y/%m/%d %H:%M'
            default_date: '2019-06-15'
            columns:
            - {name: t1, type: timestamp}
            - {name: t2, type: timestamp, timezone: UTC}
            - {name: t3, type: timestamp, format: '%H:%M'}
            - {name: t4, type: timestamp, format: '%T', date: 2020-2-9}
            - {name: t5, type: timestamp, format: '%b %d %T'}
            - {name: t6, type: timestamp, format: '%Y-%m'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%Y-%m-%d %H:%M:%S', delimiter: '|'}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        2024-05-01 00:00:00|2024-05-01 09:00:00|2019-06-14 23:30:00|2020-02-09 14:00:00|2019-12-24 09:00:00|2021-02-14 15:00:00

- name: the machine's zone plays no part
  origin: embulk
  steps:
  - write:
      data.csv: |
        2024-07-01 12:00:00
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: at, type: timestamp, format: '%Y-%m-%d %H:%M:%S'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
    env:
      TZ: America/Los_Angeles
  - folder: out
    holds:
      r_000.00.csv: |
        2024-07-01 12:00:00.000000 +0000

- name: text that does not fit is a bad value
  origin: embulk
  steps:
  - write:
      data.csv: |
        1,2024-01-02 03:04:05 Z
        2,2024-13-02 03:04:05 Z
        3,2024-01-32 03:04:05 Z
        4,2024-01-00 03:04:05 Z
        5,2024-01-02 25:04:05 Z
        6,2024-01-02 03:60:05 Z
        7,2024/01/02 03:04:05 Z
        8,2024-01-02
        9,0000-00-00 00:00:00 Z
        10,2024-01-02 03:04:05 XYZ
        11,2024-01-02 03:04:05 +1900
        12,2024-01-02 03:04:05
        13,2024-01-02 03:04:05 +0100
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            stop_on_invalid_record: false
            columns:
            - {name: id, type: long}
            - {name: at, type: timestamp, format: '%Y-%m-%d %H:%M:%S %z'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%Y-%m-%d %H:%M:%S', delimiter: '|'}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        1|2024-01-02 03:04:05
        13|2024-01-02 02:04:05

- name: printing each directive
  origin: embulk
  steps:
  - write:
      data.csv: |
        2021-07-04 05:06:07.012345678,2021-07-04 05:06:07.012345678,2021-07-04 05:06:07.012345678,2021-07-04 05:06:07.012345678,2021-07-04 05:06:07.012345678,2021-07-04 05:06:07.012345678,2021-07-04 05:06:07.012345678,2021-07-04 05:06:07.012345678,2021-07-04 05:06:07.012345678,2021-07-04 05:06:07.012345678
        2024-12-30 12:00:00.999999999,2024-12-30 12:00:00.999999999,2024-12-30 12:00:00.999999999,2024-12-30 12:00:00.999999999,2024-12-30 12:00:00.999999999,2024-12-30 12:00:00.999999999,2024-12-30 12:00:00.999999999,2024-12-30 12:00:00.999999999,2024-12-30 12:00:00.999999999,2024-12-30 12:00:00.999999999
        2021-01-03 00:59:09.5,2021-01-03 00:59:09.5,2021-01-03 00:59:09.5,2021-01-03 00:59:09.5,2021-01-03 00:59:09.5,2021-01-03 00:59:09.5,2021-01-03 00:59:09.5,2021-01-03 00:59:09.5,2021-01-03 00:59:09.5,2021-01-03 00:59:09.5
        0001-01-01 23:00:00.0,0001-01-01 23:00:00.0,0001-01-01 23:00:00.0,0001-01-01 23:00:00.0,0001-01-01 23:00:00.0,0001-01-01 23:00:00.0,0001-01-01 23:00:00.0,0001-01-01 23:00:00.0,0001-01-01 23:00:00.0,0001-01-01 23:00:00.0
        1969-12-31 23:59:59.25,1969-12-31 23:59:59.25,1969-12-31 23:59:59.25,1969-12-31 23:59:59.25,1969-12-31 23:59:59.25,1969-12-31 23:59:59.25,1969-12-31 23:59:59.25,1969-12-31 23:59:59.25,1969-12-31 23:59:59.25,1969-12-31 23:59:59.25
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            default_timestamp_format: '%Y-%m-%d %H:%M:%S.%N'
            columns:
            - {name: t1, type: timestamp}
            - {name: t2, type: timestamp}
            - {name: t3, type: timestamp}
            - {name: t4, type: timestamp}
            - {name: t5, type: timestamp}
            - {name: t6, type: timestamp}
            - {name: t7, type: timestamp}
            - {name: t8, type: timestamp}
            - {name: t9, type: timestamp}
            - {name: t10, type: timestamp}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter:
            type: csv
            header_line: false
            newline: LF
            null_string: (null)
            delimiter: '|'
            column_options:
              t1: {format: '%Y %C %y %m %d %e %j'}
              t2: {format: '%B %b %h %A %a'}
              t3: {format: '%H %k %I %l %M %S %p %P'}
              t4: {format: '%L %N %1N %3N %6N %12N'}
              t5: {format: '%u %w %U %W %G-W%V'}
              t6: {format: '%s'}
              t7: {format: '%F %T %D %R'}
              t8: {format: '%c'}
              t9: {format: '%x %X %r'}
              t10: {format: '%Y年%m月%d日%t100%%'}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: "2021 20 21 07 04  4 185|July Jul Jul Sunday Sun|05  5 05  5 06 07 AM am|012 012345678 0 012 012345 012345678000|7 0 27 26 2021-W26|1625375167|2021-07-04 05:06:07 07/04/21 05:06|Sun\
        \ Jul  4 05:06:07 2021|07/04/21 05:06:07 05:06:07 AM|2021年07月04日\t100%\n2024 20 24 12 30 30 365|December Dec Dec Monday Mon|12 12 12 12 00 00 PM pm|999 999999999 9 999 999999 999999999000|1 1 52\
        \ 53 2025-W01|1735560000|2024-12-30 12:00:00 12/30/24 12:00|Mon Dec 30 12:00:00 2024|12/30/24 12:00:00 12:00:00 PM|2024年12月30日\t100%\n2021 20 21 01 03  3 003|January Jan Jan Sunday Sun|00  0 12\
        \ 12 59 09 AM am|500 500000000 5 500 500000 500000000000|7 0 01 00 2020-W53|1609635549|2021-01-03 00:59:09 01/03/21 00:59|Sun Jan  3 00:59:09 2021|01/03/21 00:59:09 12:59:09 AM|2021年01月03日\t100%\n\
        0001 00 01 01 01  1 001|January Jan Jan Monday Mon|23 23 11 11 00 00 PM pm|000 000000000 0 000 000000 000000000000|1 1 00 01 0001-W01|-62135514000|0001-01-01 23:00:00 01/01/01 23:00|Mon Jan  1 23:00:00\
        \ 0001|01/01/01 23:00:00 11:00:00 PM|0001年01月01日\t100%\n1969 19 69 12 31 31 365|December Dec Dec Wednesday Wed|23 23 11 11 59 59 PM pm|250 250000000 2 250 250000 250000000000|3 3 52 52 1970-W01|-1|1969-12-31\
        \ 23:59:59 12/31/69 23:59|Wed Dec 31 23:59:59 1969|12/31/69 23:59:59 11:59:59 PM|1969年12月31日\t100%\n"

- name: printing with flags and widths
  origin: embulk
  steps:
  - write:
      data.csv: |
        2021-07-04 05:06:07.012345678,2021-07-04 05:06:07.012345678,2021-07-04 05:06:07.012345678,2021-07-04 05:06:07.012345678,2021-07-04 05:06:07.012345678,2021-07-04 05:06:07.012345678
        2024-12-30 12:00:00.999999999,2024-12-30 12:00:00.999999999,2024-12-30 12:00:00.999999999,2024-12-30 12:00:00.999999999,2024-12-30 12:00:00.999999999,2024-12-30 12:00:00.999999999
        2021-01-03 00:59:09.5,2021-01-03 00:59:09.5,2021-01-03 00:59:09.5,2021-01-03 00:59:09.5,2021-01-03 00:59:09.5,2021-01-03 00:59:09.5
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            default_timestamp_format: '%Y-%m-%d %H:%M:%S.%N'
            columns:
            - {name: t1, type: timestamp}
            - {name: t2, type: timestamp}
            - {name: t3, type: timestamp}
            - {name: t4, type: timestamp}
            - {name: t5, type: timestamp}
            - {name: t6, type: timestamp}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter:
            type: csv
            header_line: false
            newline: LF
            null_string: (null)
            delimiter: '|'
            column_options:
              t1: {format: '%-m/%-d %-H:%-M:%-S %-j %-I %-e'}
              t2: {format: '%_m %_d %_H %0e %0k'}
              t3: {format: '%^a %^B %#b %#p %^P'}
              t4: {format: '%10B %05Y %3d %_5m %12F'}
              t5: {format: '%Ey %Od %EY'}
              t6: {format: '%6L %q'}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        7/4 5:6:7 185 5 4| 7  4  5 04 05|SUN JULY JUL am AM|      July 02021 004     7   2021-07-04|21 04 2021|012345 %q
        12/30 12:0:0 365 12 30|12 30 12 30 12|MON DECEMBER DEC pm PM|  December 02024 030    12   2024-12-30|24 30 2024|999999 %q
        1/3 0:59:9 3 12 3| 1  3  0 03 00|SUN JANUARY JAN am AM|   January 02021 003     1   2021-01-03|21 03 2021|500000 %q

- name: printing in zones across daylight changes
  origin: embulk
  steps:
  - write:
      data.csv: |
        2024-03-10 06:59:59.0,2024-03-10 06:59:59.0,2024-03-10 06:59:59.0,2024-03-10 06:59:59.0,2024-03-10 06:59:59.0,2024-03-10 06:59:59.0,2024-03-10 06:59:59.0,2024-03-10 06:59:59.0
        2024-03-10 07:00:00.0,2024-03-10 07:00:00.0,2024-03-10 07:00:00.0,2024-03-10 07:00:00.0,2024-03-10 07:00:00.0,2024-03-10 07:00:00.0,2024-03-10 07:00:00.0,2024-03-10 07:00:00.0
        2024-11-03 05:30:00.0,2024-11-03 05:30:00.0,2024-11-03 05:30:00.0,2024-11-03 05:30:00.0,2024-11-03 05:30:00.0,2024-11-03 05:30:00.0,2024-11-03 05:30:00.0,2024-11-03 05:30:00.0
        2024-11-03 06:30:00.0,2024-11-03 06:30:00.0,2024-11-03 06:30:00.0,2024-11-03 06:30:00.0,2024-11-03 06:30:00.0,2024-11-03 06:30:00.0,2024-11-03 06:30:00.0,2024-11-03 06:30:00.0
        2024-07-31 15:00:00.0,2024-07-31 15:00:00.0,2024-07-31 15:00:00.0,2024-07-31 15:00:00.0,2024-07-31 15:00:00.0,2024-07-31 15:00:00.0,2024-07-31 15:00:00.0,2024-07-31 15:00:00.0
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            default_timestamp_format: '%Y-%m-%d %H:%M:%S.%N'
            columns:
            - {name: t1, type: timestamp}
            - {name: t2, type: timestamp}
            - {name: t3, type: timestamp}
            - {name: t4, type: timestamp}
            - {name: t5, type: timestamp}
            - {name: t6, type: timestamp}
            - {name: t7, type: timestamp}
            - {name: t8, type: timestamp}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter:
            type: csv
            header_line: false
            newline: LF
            null_string: (null)
            delimiter: '|'
            column_options:
              t1: {format: '%Y-%m-%d %H:%M:%S %z %Z', timezone: America/New_York}
              t2: {format: '%F %R %:z %Z', timezone: Asia/Tokyo}
              t3: {format: '%R %::z %:::z %Z', timezone: Asia/Kolkata}
              t4: {format: '%R %Z', timezone: Europe/London}
              t5: {format: '%R %Z %:::z', timezone: '+09:00'}
              t6: {format: '%R %z %Z', timezone: '-03:30'}
              t7: {format: '%R %Z', timezone: JST}
              t8: {format: '%R %:z %Z', timezone: UTC}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        2024-03-10 01:59:59 -0500 EST|2024-03-10 15:59 +09:00 JST|12:29 +05:30:00 +05:30 IST|06:59 GMT|15:59 +09:00 +09|03:29 -0330 -03:30|15:59 +09:00|06:59 +00:00 UTC
        2024-03-10 03:00:00 -0400 EDT|2024-03-10 16:00 +09:00 JST|12:30 +05:30:00 +05:30 IST|07:00 GMT|16:00 +09:00 +09|03:30 -0330 -03:30|16:00 +09:00|07:00 +00:00 UTC
        2024-11-03 01:30:00 -0400 EDT|2024-11-03 14:30 +09:00 JST|11:00 +05:30:00 +05:30 IST|05:30 GMT|14:30 +09:00 +09|02:00 -0330 -03:30|14:30 +09:00|05:30 +00:00 UTC
        2024-11-03 01:30:00 -0500 EST|2024-11-03 15:30 +09:00 JST|12:00 +05:30:00 +05:30 IST|06:30 GMT|15:30 +09:00 +09|03:00 -0330 -03:30|15:30 +09:00|06:30 +00:00 UTC
        2024-07-31 11:00:00 -0400 EDT|2024-08-01 00:00 +09:00 JST|20:30 +05:30:00 +05:30 IST|16:00 BST|00:00 +09:00 +09|11:30 -0330 -03:30|00:00 +09:00|15:00 +00:00 UTC

- name: the ruby and java prefixes parse
  origin: embulk
  steps:
  - write:
      data.csv: |
        2024-07-01 12:00:00 PDT|2024/02/29|2024-01-02T03:04:05.678+09:00|2024/01/02 03:04|Tue, 02 Jan 2024 12:30 AM +0900|2024-060
        2024-07-01 12:00:00 +09:00||2024-01-02T03:04:05.000Z|2024/01/02|tue, 02 JAN 2024 01:30 pm -0100|
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            default_timezone: Z
            columns:
            - {name: t1, type: timestamp, format: 'ruby:%Y-%m-%d %H:%M:%S %z'}
            - {name: t2, type: timestamp, format: 'ruby:%Y/%m/%d', timezone: '+09:00'}
            - {name: t3, type: timestamp, format: 'java:uuuu-MM-dd''T''HH:mm:ss.SSSXXX'}
            - {name: t4, type: timestamp, format: 'java:yyyy/MM/dd[ HH:mm]', timezone: '-05:00'}
            - {name: t5, type: timestamp, format: 'java:EEE, dd MMM uuuu hh:mm a Z'}
            - {name: t6, type: timestamp, format: 'java:uuuu-DDD'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%Y-%m-%d %H:%M:%S.%L', delimiter: '|'}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        2024-07-01 19:00:00.000|2024-02-28 15:00:00.000|2024-01-01 18:04:05.678|2024-01-02 08:04:00.000|2024-01-01 15:30:00.000|2024-02-29 00:00:00.000
        2024-07-01 03:00:00.000|(null)|2024-01-02 03:04:05.000|2024-01-02 05:00:00.000|2024-01-02 14:30:00.000|(null)

- name: the ruby and java prefixes print
  origin: embulk
  steps:
  - write:
      data.csv: |
        2021-07-04 05:06:07.012345678,2021-07-04 05:06:07.012345678,2021-07-04 05:06:07.012345678,2021-07-04 05:06:07.012345678
        2024-12-30 12:00:00.999999999,2024-12-30 12:00:00.999999999,2024-12-30 12:00:00.999999999,2024-12-30 12:00:00.999999999
        2021-01-03 00:59:09.5,2021-01-03 00:59:09.5,2021-01-03 00:59:09.5,2021-01-03 00:59:09.5
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            default_timestamp_format: '%Y-%m-%d %H:%M:%S.%N'
            columns:
            - {name: t1, type: timestamp}
            - {name: t2, type: timestamp}
            - {name: t3, type: timestamp}
            - {name: t4, type: timestamp}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter:
            type: csv
            header_line: false
            newline: LF
            null_string: (null)
            delimiter: '|'
            column_options:
              t1: {format: 'ruby:%F %T.%3N %:z', timezone: '+09:00'}
              t2: {format: 'java:uuuu-MM-dd''T''HH:mm:ss.SSSXXX', timezone: Z}
              t3: {format: 'java:yyyy/MM/dd HH:mm:ss.SSSSSS XXX xx Z', timezone: '-05:00'}
              t4: {format: 'java:EEE dd MMM uuuu hh:mm a DDD', timezone: '+05:30'}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        2021-07-04 14:06:07.012 +09:00|2021-07-04T05:06:07.012Z|2021/07/04 00:06:07.012345 -05:00 -0500 -0500|Sun 04 Jul 2021 10:36 AM 185
        2024-12-30 21:00:00.999 +09:00|2024-12-30T12:00:00.999Z|2024/12/30 07:00:00.999999 -05:00 -0500 -0500|Mon 30 Dec 2024 05:30 PM 365
        2021-01-03 09:59:09.500 +09:00|2021-01-03T00:59:09.500Z|2021/01/02 19:59:09.500000 -05:00 -0500 -0500|Sun 03 Jan 2021 06:29 AM 003

- name: an unknown zone or date setting is refused
  origin: embulk
  steps:
  - write:
      data.csv: |
        2024-01-02
      job1.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            default_timezone: Asia/Atlantis
            columns:
            - {name: at, type: timestamp, format: '%F'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
      job2.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: at, type: timestamp, format: '%F', date: January}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
      job3.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: at, type: timestamp, format: '%F'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timezone: Asia/Atlantis}
  - bulk: run job1.yml
    exit: 78
  - bulk: run job2.yml
    exit: 78
  - bulk: run job3.yml
    exit: 78

- name: a zone, half of day or fraction left over
  origin: bulk
  steps:
  - write:
      data.csv: |
        2021-01-02 03:04:05
        2021-01-02 03:04:05+09:00
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: created, type: timestamp, format: '%Y-%m-%d %H:%M:%S'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%Y-%m-%d %H:%M:%S', delimiter: '|'}
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
    - created
  - folder: out
    holds: {}
  - write:
      data.csv: |
        2021-01-02 03:04:05
        2021-01-02 03:04:05 PM
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
    - created
  - folder: out
    holds: {}
  - write:
      data.csv: |
        2021-01-02 03:04:05
        2021-01-02 03:04:05.5
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
    - created
  - folder: out
    holds: {}

- name: a time left over after a date
  origin: bulk
  steps:
  - write:
      data.csv: |
        2021-01-02
        2021-01-02 10:11:12
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: created, type: timestamp, format: '%Y-%m-%d'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%Y-%m-%d %H:%M:%S', delimiter: '|'}
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
    - created
  - folder: out
    holds: {}

- name: dates that do not exist
  origin: bulk
  steps:
  - write:
      data.csv: |
        2024-02-29
        2023-02-29
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: created, type: timestamp, format: '%Y-%m-%d'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%Y-%m-%d %H:%M:%S', delimiter: '|'}
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
    - created
  - folder: out
    holds: {}
  - write:
      data.csv: |
        2024-02-29
        2024-04-31
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
    - created
  - folder: out
    holds: {}
  - write:
      data.csv: |
        2024-02-29
        1900-02-29
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
    - created
  - folder: out
    holds: {}

- name: daylight names have daylight offsets
  origin: bulk
  steps:
  - write:
      data.csv: |
        2021-07-01 12:00:00 PDT|2021-07-01 12:00:00
        2021-07-01 12:00:00 MDT|
        2021-07-01 12:00:00 CDT|
        2021-07-01 12:00:00 EDT|
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            columns:
            - {name: t1, type: timestamp, format: '%Y-%m-%d %H:%M:%S %Z'}
            - {name: t2, type: timestamp, format: '%Y-%m-%d %H:%M:%S', timezone: PDT}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%Y-%m-%d %H:%M:%S', delimiter: '|'}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        2021-07-01 19:00:00|2021-07-01 19:00:00
        2021-07-01 18:00:00|(null)
        2021-07-01 17:00:00|(null)
        2021-07-01 16:00:00|(null)

- name: a formatter's widths and flags parse
  origin: bulk
  steps:
  - write:
      data.csv: |
        2024-01-02 03:04:05.000123 +0900|2024-01-02T03:04:05.120Z|3/7/2024
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            columns:
            - {name: t1, type: timestamp, format: '%Y-%m-%d %H:%M:%S.%6N %z'}
            - {name: t2, type: timestamp, format: '%FT%T.%3NZ'}
            - {name: t3, type: timestamp, format: '%-m/%-d/%Y'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%Y-%m-%d %H:%M:%S.%N', delimiter: '|'}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        2024-01-01 18:04:05.000123000|2024-01-02 03:04:05.120000000|2024-03-07 00:00:00.000000000

- name: milliseconds read as seconds pass year 9999
  origin: bulk
  steps:
  - write:
      data.csv: |
        1609556645
        1609556645123
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: created, type: timestamp, format: '%s'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%Y-%m-%d %H:%M:%S', delimiter: '|'}
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
    - created
  - folder: out
    holds: {}

- name: a negative epoch below one second keeps its sign
  origin: bulk
  steps:
  - write:
      data.csv: |
        -0.25
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            columns:
            - {name: t1, type: timestamp, format: '%s.%N'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%Y-%m-%d %H:%M:%S.%N', delimiter: '|'}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        1969-12-31 23:59:59.750000000

- name: ISO weeks parse
  origin: bulk
  steps:
  - write:
      data.csv: |
        2021-W10-3
        2020-W53-7
        2025-W01-1
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: '|'
            columns:
            - {name: t1, type: timestamp, format: '%G-W%V-%u'}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), default_timestamp_format: '%Y-%m-%d %H:%M:%S', delimiter: '|'}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        2021-03-10 00:00:00
        2021-01-03 00:00:00
        2024-12-30 00:00:00

- name: the default format keeps nanoseconds
  origin: bulk
  steps:
  - write:
      data.csv: |
        2024-01-02 03:04:05.123456 +0000
        2024-01-02 03:04:05.123456789 +0000
        0001-01-01 00:00:00.0000001 +0000
        2024-01-02 03:04:05.0 +0000
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: at, type: timestamp}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        2024-01-02 03:04:05.123456 +0000
        2024-01-02 03:04:05.123456789 +0000
        0001-01-01 00:00:00.000000100 +0000
        2024-01-02 03:04:05.000000 +0000

- name: epoch milliseconds and the ISO year print
  origin: bulk
  steps:
  - write:
      data.csv: |
        2024-12-30 00:00:00.125,2024-12-30 00:00:00.125
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            default_timestamp_format: '%Y-%m-%d %H:%M:%S.%N'
            columns:
            - {name: t1, type: timestamp}
            - {name: t2, type: timestamp}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter:
            type: csv
            header_line: false
            newline: LF
            null_string: (null)
            delimiter: '|'
            column_options:
              t1: {format: '%Q'}
              t2: {format: '%g'}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        1735516800125|25
