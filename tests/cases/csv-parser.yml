- name: a job as guess writes it, with all six types
  origin: embulk
  steps:
  - write:
      data.csv: "id,paid,price,item,ordered,extra\r\n1,true,1280.5,抹茶ラテ,2024-04-01 09:15:00,\"{\"\"size\"\":\"\"L\"\",\"\"shots\"\":2}\"\r\n2,false,-0.25,\"bolts, 5 mm\",2024-02-29 23:59:59,\"[1,2]\"\r\n\
        3,,,,,\r\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            charset: UTF-8
            newline: CRLF
            delimiter: ','
            quote: '"'
            escape: '"'
            trim_if_not_quoted: false
            skip_header_lines: 1
            allow_extra_columns: false
            allow_optional_columns: false
            columns:
            - {name: id, type: long}
            - {name: paid, type: boolean}
            - {name: price, type: double}
            - {name: item, type: string}
            - {name: ordered, type: timestamp, format: '%Y-%m-%d %H:%M:%S'}
            - {name: extra, type: json}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        1,true,1280.5,抹茶ラテ,2024-04-01 09:15:00.000000 +0000,"{""size"":""L"",""shots"":2}"
        2,false,-0.25,"bolts, 5 mm",2024-02-29 23:59:59.000000 +0000,"[1,2]"
        3,(null),(null),(null),(null),(null)

- name: quoting on default settings
  origin: embulk
  steps:
  - write:
      data.csv: |
        1,plain,end
        2,"a,b",end
        3,"say ""hi""",end
        4,"""",end
        5,12" pizza,end
        6,"padded"  ,end
        7, "not quoted",end
        8,  spaces  ,end
        9,"two
        lines",end
        10,"blank

        line",end
        11,C:\temp\,end
        12,"\n stays",end
        "13","🍣 と 𠮷野","end"
        14,last,
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
            - {name: tail, type: string}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        1,plain,end
        2,"a,b",end
        3,"say ""hi""",end
        4,"""",end
        5,"12"" pizza",end
        6,padded,end
        7," ""not quoted""",end
        8,  spaces  ,end
        9,"two
        lines",end
        10,"blank

        line",end
        11,C:\temp\,end
        12,\n stays,end
        13,🍣 と 𠮷野,end
        14,last,(null)

- name: CR, LF and CRLF all end a line, and the last needs none
  origin: embulk
  steps:
  - write:
      data.csv: "1,lf\n2,crlf\r\n3,cr\r4,after\n\n\r\n\r5,unterminated"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            newline: LF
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
        1,lf
        2,crlf
        3,cr
        4,after
        5,unterminated

- name: line_delimiter_recognized makes the other breaks data
  origin: embulk
  steps:
  - write:
      crlf.csv: "1,a\nb\r\n2,c\rd\r\n3,e\r\n"
      lf.csv: "1,a\rb\n2,c\r\nd\n3,e\n"
      cr.csv: "1,a\nb\r2,c\r"
      job1.yml: |
        in:
          type: file
          path_prefix: crlf.csv
          parser:
            type: csv
            line_delimiter_recognized: CRLF
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/a_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), newline_in_field: LF}
      job2.yml: |
        in:
          type: file
          path_prefix: lf.csv
          parser:
            type: csv
            line_delimiter_recognized: LF
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/b_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), newline_in_field: LF}
      job3.yml: |
        in:
          type: file
          path_prefix: cr.csv
          parser:
            type: csv
            line_delimiter_recognized: CR
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/c_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), newline_in_field: LF}
  - bulk: run job1.yml
  - bulk: run job2.yml
  - bulk: run job3.yml
  - folder: out
    holds:
      a_000.00.csv: |
        1,"a
        b"
        2,"c
        d"
        3,e
      b_000.00.csv: |
        1,"a
        b"
        2,"c
        d"
        3,e
      c_000.00.csv: |
        1,"a
        b"
        2,c

- name: tab and several-character delimiters
  origin: embulk
  steps:
  - write:
      tab.tsv: "1\ta,b\t\n2\t\"c\td\"\te\n3\t\t f\n"
      bars.txt: |
        1||a|b||c
        2||"d||e"||
        3||||f|
        4|||g||h
      job1.yml: |
        in:
          type: file
          path_prefix: tab.tsv
          parser:
            type: csv
            delimiter: "\t"
            columns:
            - {name: id, type: long}
            - {name: left, type: string}
            - {name: right, type: string}
        out:
          type: file
          path_prefix: out/a_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
      job2.yml: |
        in:
          type: file
          path_prefix: bars.txt
          parser:
            type: csv
            delimiter: '||'
            columns:
            - {name: id, type: long}
            - {name: left, type: string}
            - {name: right, type: string}
        out:
          type: file
          path_prefix: out/b_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job1.yml
  - bulk: run job2.yml
  - folder: out
    holds:
      a_000.00.csv: "1,\"a,b\",(null)\n2,c\td,e\n3,(null), f\n"
      b_000.00.csv: |
        1,a|b,c
        2,d||e,(null)
        3,(null),f|
        4,|g,h

- name: another quote character, and none
  origin: embulk
  steps:
  - write:
      single.csv: |
        1;'a;b'
        2;'it''s'
        3;"x"
      none.csv: |
        1,"open
        2,""
        3,"both"
      job1.yml: |
        in:
          type: file
          path_prefix: single.csv
          parser:
            type: csv
            delimiter: ;
            quote: ''''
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
          path_prefix: none.csv
          parser:
            type: csv
            quote: null
            escape: null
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
        1,a;b
        2,it's
        3,"""x"""
      b_000.00.csv: |
        1,"""open"
        2,""""""
        3,"""both"""

- name: an explicit escape acts only inside quotes
  origin: embulk
  steps:
  - write:
      slash.csv: |
        1,"say \"hi\"",x
        2,"a\\b",x
        3,"tab\there",x
        4,"both "" kinds \"",x
        5,a\,b
        6,"ends\\",x
      none.csv: |
        1,"C:\dir\",x
        2,"a\\b ""c""",x
      job1.yml: |
        in:
          type: file
          path_prefix: slash.csv
          parser:
            type: csv
            escape: \
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
            - {name: tail, type: string}
        out:
          type: file
          path_prefix: out/a_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
      job2.yml: |
        in:
          type: file
          path_prefix: none.csv
          parser:
            type: csv
            escape: null
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
            - {name: tail, type: string}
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
        1,"say ""hi""",x
        2,a\b,x
        3,tab\there,x
        4,"both "" kinds """,x
        5,a\,b
        6,ends\,x
      b_000.00.csv: |
        1,C:\dir\,x
        2,"a\\b ""c""",x

- name: header lines are physical lines, and comments start a record
  origin: embulk
  steps:
  - write:
      report.csv: |
        "Monthly report

        # made by hand
        Code,Label
        1,a
        # 2,hidden
        3,# kept
        4,"x
        # inside"
        #
        5,b
      old.csv: |
        Code,Label
        1,a
        //2,b
        3,/c
      job1.yml: |
        in:
          type: file
          path_prefix: report.csv
          parser:
            type: csv
            skip_header_lines: 4
            comment_line_marker: '#'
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
          path_prefix: old.csv
          parser:
            type: csv
            header_line: true
            comment_line_marker: //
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
        3,# kept
        4,"x
        # inside"
        5,b
      b_000.00.csv: |
        1,a
        3,/c

- name: each file loses its own header
  origin: embulk
  steps:
  - write:
      data1.csv: |
        No,Name
        1,a
        2,b
      data2.csv: "番号,名前\r\n1,a\r\n2,b"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            skip_header_lines: 1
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
      r_001.00.csv: |
        1,a
        2,b

- name: an empty file and a header alone give no rows
  origin: embulk
  steps:
  - write:
      empty.csv: ''
      header.csv: |
        id,text
      job1.yml: |
        in:
          type: file
          path_prefix: empty.csv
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
          formatter: {type: csv, header_line: true, newline: LF, null_string: (null)}
      job2.yml: |
        in:
          type: file
          path_prefix: header.csv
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
          formatter: {type: csv, header_line: true, newline: LF, null_string: (null)}
  - bulk: run job1.yml
  - bulk: run job2.yml
  - folder: out
    holds:
      a_000.00.csv: |
        id,text
      b_000.00.csv: |
        id,text

- name: null_string unset, empty and a marker
  origin: embulk
  steps:
  - write:
      data.csv: "1,\n2,\"\"\n3,\\N\n4,\"\\N\"\n5,\\n\n6, \n"
      typed.csv: |
        1,N/A,N/A,N/A,N/A,N/A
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
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
      job2.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            null_string: ''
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
          path_prefix: data
          parser:
            type: csv
            null_string: \N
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
          path_prefix: typed.csv
          parser:
            type: csv
            null_string: N/A
            columns:
            - {name: id, type: long}
            - {name: a, type: long}
            - {name: b, type: double}
            - {name: c, type: boolean}
            - {name: d, type: timestamp}
            - {name: e, type: json}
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
      a_000.00.csv: "1,(null)\n2,\n3,\\N\n4,\\N\n5,\\n\n6, \n"
      b_000.00.csv: "1,(null)\n2,(null)\n3,\\N\n4,\\N\n5,\\n\n6, \n"
      c_000.00.csv: "1,\n2,\n3,(null)\n4,(null)\n5,\\n\n6, \n"
      d_000.00.csv: |
        1,(null),(null),(null),(null),(null)

- name: trim_if_not_quoted strips plain spaces only
  origin: embulk
  steps:
  - write:
      data.csv: " 1 ,  a b  , true \n2,  \"  kept  \"  ,false\n3,\ttab\t,true\n4,　全角　,true\n5,   ,  \n6, \"x,y\" ,false\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            trim_if_not_quoted: true
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
            - {name: flag, type: boolean}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), quote_policy: ALL}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: "\"1\",\"a b\",\"true\"\n\"2\",\"  kept  \",\"false\"\n\"3\",\"\ttab\t\",\"true\"\n\"4\",\"　全角　\",\"true\"\n\"5\",(null),(null)\n\"6\",\"x,y\",\"false\"\n"

- name: stray quotes in quoted fields
  origin: embulk
  steps:
  - write:
      data.csv: |
        1,"the "best" one",x
        2,"6"",x
        3,"a""b",x
        4,"plain",x
        5,"",x
        6,y,"ends with "quote""
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            quotes_in_quoted_fields: ACCEPT_STRAY_QUOTES_ASSUMING_NO_DELIMITERS_IN_FIELDS
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
            - {name: tail, type: string}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        1,"the ""best"" one",x
        2,"6""",x
        3,"a""b",x
        4,plain,x
        5,,x
        6,y,"ends with ""quote"""

- name: optional and extra columns
  origin: embulk
  steps:
  - write:
      data.csv: |
        1,a,10
        2,b
        3
        4,d,40,more
        5,e,50,,,
        6,f,60,"x,y"
        7,
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            allow_optional_columns: true
            allow_extra_columns: true
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
            - {name: qty, type: long}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        1,a,10
        2,b,(null)
        3,(null),(null)
        4,d,40
        5,e,50
        6,f,60
        7,(null),(null)

- name: longs, doubles and booleans
  origin: embulk
  steps:
  - write:
      data.csv: |
        0,0,true
        -0,-0.0,True
        +17,+1.5,TRUE
        007,.5,yes
        -42,5.,Yes
        9223372036854775807,1e3,YES
        -9223372036854775808,1.5E-3,on
        １２３, 2.25 ,On
        "55","6.5",ON
        1,NaN,t
        2,Infinity,T
        3,-Infinity,y
        4,-.25e1,Y
        5,0012.500,1
        6,1E+2,false
        7,0.1,False
        8,100,no
        9,3,off
        10,4,f
        11,5,N
        12,6,0
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: whole, type: long}
            - {name: real, type: double}
            - {name: flag, type: boolean}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        0,0.0,true
        0,-0.0,true
        17,1.5,true
        7,0.5,true
        -42,5.0,true
        9223372036854775807,1000.0,true
        -9223372036854775808,0.0015,true
        123,2.25,true
        55,6.5,true
        1,NaN,true
        2,Infinity,true
        3,-Infinity,true
        4,-2.5,true
        5,12.5,true
        6,100.0,false
        7,0.1,false
        8,100.0,false
        9,3.0,false
        10,4.0,false
        11,5.0,false
        12,6.0,false

- name: json cells of every kind
  origin: embulk
  steps:
  - write:
      data.csv: "1\t{\"z\": 1, \"a\": {\"y\": [true, null], \"b\": \"日本\"}}\n2\t[ ]\n3\t\"text\"\n4\t-12\n5\t2.5\n6\tfalse\n7\t {\"k\":\"\\u00e9\\n\"} \n8\t\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            delimiter: "\t"
            quote: null
            escape: null
            columns:
            - {name: id, type: long}
            - {name: doc, type: json}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null), delimiter: "\t", quote: ''''}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: "1\t{\"z\":1,\"a\":{\"y\":[true,null],\"b\":\"日本\"}}\n2\t[]\n3\t\"text\"\n4\t-12\n5\t2.5\n6\tfalse\n7\t{\"k\":\"é\\n\"}\n8\t(null)\n"

- name: Japanese charsets
  origin: embulk
  steps:
  - write:
      ms932.csv:
        text: "番号,品名\r\n1,\"予定表\"\r\n2,ソフト①㈱\r\n3,髙橋 ﾀﾛｳ\r\n4,10～20－5\r\n"
        charset: cp932
      sjis.csv:
        # In strict Shift_JIS: 番号,品名 1,能力 2,10〜20−5 3,\100~
        base64: lNSNhiyVaZa8DQoxLJRcl80NCjIsMTCBYDIwgXw1DQozLFwxMDB+DQo=
      euc.csv:
        # In EUC-JP, with a character of JIS X 0212: 番号,品名 1,東京都 2,ｶﾀｶﾅ 3,10〜20 4,森鷗外
        base64: yNa55izJysy+CjEsxey1/sXUCjIsjraOwI62jsUKMywxMKHBMjAKNCy/uY/sv7OwCg==
      job1.yml: |
        in:
          type: file
          path_prefix: ms932.csv
          parser:
            type: csv
            charset: MS932
            skip_header_lines: 1
            escape: \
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
          path_prefix: sjis.csv
          parser:
            type: csv
            charset: Shift_JIS
            skip_header_lines: 1
            escape: \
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
          path_prefix: euc.csv
          parser:
            type: csv
            charset: EUC-JP
            skip_header_lines: 1
            escape: \
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/c_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job1.yml
  - bulk: run job2.yml
  - bulk: run job3.yml
  - folder: out
    holds:
      a_000.00.csv: |
        1,予定表
        2,ソフト①㈱
        3,髙橋 ﾀﾛｳ
        4,10～20－5
      b_000.00.csv: |
        1,能力
        2,10〜20−5
        3,\100~
      c_000.00.csv: |
        1,東京都
        2,ｶﾀｶﾅ
        3,10〜20
        4,森鷗外

- name: UTF-16 and Western charsets
  origin: embulk
  steps:
  - write:
      bom.txt:
        text: "\uFEFF1\t上海\r\n2\t\U0001F642\r\n"
        charset: utf-16-le
      be.txt:
        text: "1\t上海\n2\t\"a\tb\"\n"
        charset: utf-16-be
      latin.txt:
        text: "1\tcafé £5\n2\tStraße\n"
        charset: latin-1
      win.txt:
        text: "1\t€5 – “ok”\n"
        charset: cp1252
      job1.yml: |
        in:
          type: file
          path_prefix: bom.txt
          parser:
            type: csv
            charset: UTF-16
            delimiter: "\t"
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
          path_prefix: be.txt
          parser:
            type: csv
            charset: utf-16be
            delimiter: "\t"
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
          path_prefix: latin.txt
          parser:
            type: csv
            charset: ISO-8859-1
            delimiter: "\t"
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
          path_prefix: win.txt
          parser:
            type: csv
            charset: windows-1252
            delimiter: "\t"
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
        1,上海
        2,🙂
      b_000.00.csv: "1,上海\n2,a\tb\n"
      c_000.00.csv: |
        1,café £5
        2,Straße
      d_000.00.csv: |
        1,€5 – “ok”

- name: stop_on_invalid_record false skips each kind of bad line
  origin: embulk
  steps:
  - write:
      data.csv: "1,1.5,ok,[]\nx,1.5,not a long,[]\n2,2.5,ok,[]\n3,2.5\n4,2.5,too many,[],x\n5,\"1,5\",comma,[]\n6.0,1,point,[]\n 7,1,space,[]\n9223372036854775808,1,wide,[]\n8,1,\"after\"quote,[]\n9,1,json,{a}\n\
        \   \n1e3,1,exponent,[]\n10,nan,case,[]\n11,3.5,ok,[]\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            stop_on_invalid_record: false
            columns:
            - {name: id, type: long}
            - {name: real, type: double}
            - {name: text, type: string}
            - {name: doc, type: json}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        1,1.5,ok,[]
        2,2.5,ok,[]
        11,3.5,ok,[]

- name: an unclosed quote costs only its own line
  origin: embulk
  steps:
  - write:
      data.csv: |
        1,a
        2,"never closed
        3,"c"
        4,d
        5,"open again
        6,f
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            stop_on_invalid_record: false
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
        3,c
        4,d
        6,f

- name: max_quoted_size_limit lowered and raised
  origin: embulk
  steps:
  - write:
      small.csv: |
        1,"short"
        2,"far longer than twelve"
        3,unquoted text has no limit at all
        4,"一二三四五六七八"
      large.csv:
        parts:
        - 1,"
        - text: 0123456789
          times: 20000
        - |
          ",a
          2,"x",b
      job1.yml: |
        in:
          type: file
          path_prefix: small.csv
          parser:
            type: csv
            max_quoted_size_limit: 12
            stop_on_invalid_record: false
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
          path_prefix: large.csv
          parser:
            type: csv
            max_quoted_size_limit: 500000
            columns:
            - {name: id, type: long}
            - {name: body, type: string}
            - {name: tail, type: string}
        filters:
        - type: remove_columns
          remove: [body]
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
        1,short
        3,unquoted text has no limit at all
        4,一二三四五六七八
      b_000.00.csv: |
        1,a
        2,b

- name: stop_on_invalid_record true fails the job
  origin: embulk
  steps:
  - write:
      data.csv: |
        1,a
        2
        3,c
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            stop_on_invalid_record: true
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

- name: parser options that are refused
  origin: embulk
  steps:
  - write:
      data.csv: |
        1,a
      job1.yml: |
        in:
          type: file
          path_prefix: data
          parser: {type: csv}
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
            - {name: id, type: integer}
            - {name: text, type: string}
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
            header_line: true
            skip_header_lines: 2
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
      job4.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            charset: no-such-charset
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
      job5.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            trim_if_not_quoted: true
            quotes_in_quoted_fields: ACCEPT_STRAY_QUOTES_ASSUMING_NO_DELIMITERS_IN_FIELDS
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job1.yml
    exit: 78
  - bulk: run job2.yml
    exit: 78
  - bulk: run job3.yml
    exit: 78
  - bulk: run job4.yml
    exit: 78
  - bulk: run job5.yml
    exit: 78

- name: a bad value stops the job
  origin: bulk
  steps:
  - write:
      data.csv: |
        1,10
        2,ten
        3,30
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: quantity, type: long}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
    - quantity
  - folder: out
    holds: {}

- name: a malformed record stops the job
  origin: bulk
  steps:
  - write:
      data.csv: |
        1,a
        2
        3,c
      job.yml: |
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
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
  - folder: out
    holds: {}
  - write:
      data.csv: |
        1,a
        2,b,extra
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
  - folder: out
    holds: {}
  - write:
      data.csv: |
        1,a
        2,"b"c
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
  - folder: out
    holds: {}
  - write:
      data.csv: |
        1,a
        2,"open
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
  - folder: out
    holds: {}

- name: max_rejects is a limit
  origin: bulk
  steps:
  - write:
      data.csv: |
        1,10
        2,ten
        3,30
        4
        5,50
      one.yml: |
        exec: {max_rejects: 1}
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: quantity, type: long}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
      two.yml: |
        exec: {max_rejects: 2}
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: quantity, type: long}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run one.yml
    exit: 65
    says:
    - data.csv
  - folder: out
    holds: {}
  - bulk: run two.yml
  - folder: out
    holds:
      r_000.00.csv: |
        1,10
        3,30
        5,50

- name: the flags skip a row and keep it as JSON
  origin: bulk
  steps:
  - write:
      data.csv: |
        1,10
        2,ten
        3,30
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: quantity, type: long}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml --max-rejects unlimited --rejects rejects.jsonl
  - folder: out
    holds:
      r_000.00.csv: |
        1,10
        3,30
  - yaml: rejects.jsonl
    has: {}

- name: rejecting every row fails
  origin: bulk
  steps:
  - write:
      data.csv: |
        1;10
        2;20
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            stop_on_invalid_record: false
            columns:
            - {name: id, type: long}
            - {name: quantity, type: long}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
    exit: 65
  - folder: out
    holds: {}

- name: a bad record of several lines is dropped whole
  origin: bulk
  steps:
  - write:
      data.csv: |
        1,first
        x,"a
        7,inner
        b"
        2,last
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            stop_on_invalid_record: false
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
        1,first
        2,last

- name: extra columns of several lines add no row
  origin: bulk
  steps:
  - write:
      data.csv: |
        1,"a
        9,b",x
        2,c,"d
        8,e"
        3,f
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            allow_extra_columns: true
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
        1,"a
        9,b"
        2,c
        3,f

- name: booleans in any case
  origin: bulk
  steps:
  - write:
      data.csv: |
        1,tRuE
        2,yEs
        3,oN
        4,fAlSe
        5,nO
        6,OFF
        7,F
        8,n
        9,0
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: active, type: boolean}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        1,true
        2,true
        3,true
        4,false
        5,false
        6,false
        7,false
        8,false
        9,false

- name: other text is not a boolean
  origin: bulk
  steps:
  - write:
      data.csv: |
        1,true
        2,2
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: active, type: boolean}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
    - active
  - folder: out
    holds: {}
  - write:
      data.csv: |
        1,true
        2,はい
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
    - active
  - folder: out
    holds: {}

- name: empty text is null in every non-string column
  origin: bulk
  steps:
  - write:
      data.csv: |
        1,"","","","","",""
        2,,,,,,
      plain.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: a, type: long}
            - {name: b, type: double}
            - {name: c, type: boolean}
            - {name: d, type: timestamp}
            - {name: e, type: json}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/plain_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
      marker.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            null_string: NA
            columns:
            - {name: id, type: long}
            - {name: a, type: long}
            - {name: b, type: double}
            - {name: c, type: boolean}
            - {name: d, type: timestamp}
            - {name: e, type: json}
            - {name: text, type: string}
        out:
          type: file
          path_prefix: out/marker_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run plain.yml
  - bulk: run marker.yml
  - folder: out
    holds:
      marker_000.00.csv: |
        1,(null),(null),(null),(null),(null),
        2,(null),(null),(null),(null),(null),
      plain_000.00.csv: |
        1,(null),(null),(null),(null),(null),
        2,(null),(null),(null),(null),(null),(null)

- name: bytes that do not decode
  origin: bulk
  steps:
  - write:
      data.csv:
        text: |
          1,tea
          2,café noir
        charset: latin-1
      job.yml: |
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
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
    - charset
  - folder: out
    holds: {}
  - write:
      data.csv:
        text: |
          1,tea
          2,緑茶
        charset: cp932
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
    - charset
  - folder: out
    holds: {}

- name: a backslash is data when escape is left out
  origin: bulk
  steps:
  - write:
      data.csv: |
        1,"C:\dir\"
        2,"a\\b"
        3,"\""x"
      job.yml: |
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
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        1,C:\dir\
        2,a\\b
        3,"\""x"

- name: a record broken by an escaped quote suggests escape
  origin: bulk
  steps:
  - write:
      data.csv: |
        1,"plain"
        2,"say \"hi\" now"
      job.yml: |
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
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
    - escape
  - folder: out
    holds: {}

- name: line breaks in quoted values are kept
  origin: bulk
  steps:
  - write:
      data.csv: "1,\"a\nb\"\r\n2,\"c\r\nd\"\r\n3,\"e\rf\"\r\n"
      job.yml: |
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
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: "1,\"a\nb\"\n2,\"c\r\nd\"\n3,\"e\rf\"\n"

- name: a BOM is dropped and NUL is data
  origin: bulk
  steps:
  - write:
      data.csv: "\uFEFF1,ab\0cd,x\n2,\"e\0\",y\n"
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: text, type: string}
            - {name: tail, type: string}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: "1,ab\0cd,x\n2,e\0,y\n"

- name: a header in another order is matched by name
  origin: bulk
  steps:
  - write:
      data1.csv: |
        id,city,name
        1,Kobe,Aoi
      data2.csv: |
        name,id,city
        Ren,2,Nara
      data3.csv: |
        id,name,town
        3,Otsu,Mei
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            skip_header_lines: 1
            columns:
            - {name: id, type: long}
            - {name: city, type: string}
            - {name: name, type: string}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
  - folder: out
    holds:
      r_000.00.csv: |
        1,Kobe,Aoi
      r_001.00.csv: |
        2,Nara,Ren
      r_002.00.csv: |
        3,Otsu,Mei

- name: a double that overflows or has a suffix
  origin: bulk
  steps:
  - write:
      data.csv: |
        1.5
        1e999
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: weight, type: double}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
    - weight
  - folder: out
    holds: {}
  - write:
      data.csv: |
        1.5
        1d
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
    - weight
  - folder: out
    holds: {}

- name: text after a JSON value
  origin: bulk
  steps:
  - write:
      data.csv: |
        1,[1]
        2,[2] junk
      job.yml: |
        in:
          type: file
          path_prefix: data
          parser:
            type: csv
            columns:
            - {name: id, type: long}
            - {name: payload, type: json}
        out:
          type: file
          path_prefix: out/r_
          file_ext: csv
          formatter: {type: csv, header_line: false, newline: LF, null_string: (null)}
  - bulk: run job.yml
    exit: 65
    says:
    - data.csv
    - payload
  - folder: out
    holds: {}
