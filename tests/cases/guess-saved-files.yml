- name: semicolons, decimal commas and thousands points
  origin: bulk
  steps:
  - write:
      in.dat: "sep=;\r\nid;price;qty\r\n1;1.234,5;1.200\r\n2;0,25;7\r\n"
      seed.yml: &seed |
        in:
          type: file
          path_prefix: in
        out: {type: stdout}
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "1,1234.5,1200\n2,0.25,7\n"

- name: one column of decimal commas is not two columns
  origin: bulk
  steps:
  - write:
      in.dat: "price\n1,5\n2,25\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "1.5\n2.25\n"

- name: titles and export details that a spreadsheet has padded
  origin: bulk
  steps:
  - write:
      in.dat: "Stock,,\nRows,2,\n,,\nid,qty,item\n1,10,bolt\n,,\n2,20,nut\n,,\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "1,10,bolt\n2,20,nut\n"

- name: padded cells and a separator at the end of each line
  origin: bulk
  steps:
  - write:
      in.dat: "id , item , qty ,\n1 , \"a, b\" , 10 ,\n2 , nut , 20 ,\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "1,a, b,10\n2,nut,20\n"

- name: years as column names
  origin: bulk
  steps:
  - write:
      in.dat: "country,2022,2023\nfr,5,6\nde,7,8\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "fr,5,6\nde,7,8\n"

- name: comments, and records that leave out their last fields
  origin: bulk
  steps:
  - write:
      in.dat: "# made by hand\nid,qty,note\n1,5\n# later\n2,6,x\n3,7,y\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "1,5,\n2,6,x\n3,7,y\n"

- name: a record that is too wide is not skipped
  origin: bulk
  steps:
  - write:
      in.dat: "id,name\n1,al\n2,bo\n3,cy,jr\n4,di,sr\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
    says: ["would stop", "line 4"]
  - bulk: run job.yml
    exit: 65

- name: a number that may have thousands stays a string
  origin: bulk
  steps:
  - write:
      in.dat: "id;qty\n1;1.234\n2;12\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
    says: ["qty", "thousands_separator"]
  - bulk: run job.yml
    stdout: "1,1.234\n2,12\n"

- name: a row of units is a question
  origin: bulk
  steps:
  - write:
      in.dat: "id,mass\nno.,kg\n1,5\n2,6\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
    exit: 78
    says: ["line 2", "skip_header_lines"]

- name: an answer given by a flag is kept in the job
  origin: bulk
  steps:
  - write:
      in.dat: "id,mass\nno.,kg\n1,5\n2,6\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml --set in.parser.skip_header_lines=2
  - bulk: run job.yml
    stdout: "1,5\n2,6\n"

- name: a row of totals is a question
  origin: bulk
  steps:
  - write:
      in.dat: "item,note,qty\nbolt,a,5\nnut,b,6\nTotal,,11\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
    exit: 78
    says: ["line 4", "comment_line_marker"]

- name: a later file decides a type, and has its columns in another order
  origin: bulk
  steps:
  - write:
      in1: "id,code\n1,12\n"
      in2: "code,id\n007,2\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "1,12\n2,007\n"

- name: a later file without the header loses no row
  origin: bulk
  steps:
  - write:
      in1: "id,code\n1,12\n"
      in2: "2,13\n3,14\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
    exit: 78
    says: ["in2", "skip_header_lines"]

- name: files of two kinds
  origin: bulk
  steps:
  - write:
      in1: "id\n1\n"
      in2: {"gzip": "id\n2\n"}
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
    exit: 78
    says: ["in2 is text in gzip"]

- name: every column as a string
  origin: bulk
  steps:
  - write:
      in.dat: "id,qty\n1,1.50e1\n2,2.5\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml -g csv_all_strings
  - bulk: run job.yml
    stdout: "1,1.50e1\n2,2.5\n"

- name: JSON members in order of first appearance
  origin: bulk
  steps:
  - write:
      in.dat: "{\"id\":1,\"zip\":\"12\"}\n{\"tags\":[1],\"id\":2.5,\"zip\":\"007\"}\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "1.0,12,\n2.5,007,[1]\n"

- name: LTSV with a mark for null
  origin: bulk
  steps:
  - write:
      in.dat: "host:a\tsize:12\nhost:b\tsize:-\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "a,12\nb,\n"

- name: an empty file
  origin: bulk
  steps:
  - write:
      in.dat: ""
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
    exit: 65
    says: ["empty"]

- name: markup is not a table
  origin: bulk
  steps:
  - write:
      in.dat: "<?xml version=\"1.0\"?>\n<a>1,2</a>\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
    exit: 78
    says: ["parser.type"]

- name: a large file is sampled to its end
  origin: bulk
  steps:
  - write:
      in.dat:
        parts: ["tag,code\n", {text: "filler-filler-filler-filler-filler,12\n", times: 120000}, "last,A7\nend,1\n"]
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - yaml: job.yml
    has: {in: {parser: {columns: [{name: tag}, {name: code, type: string}]}}}

- name: the printed job keeps its comments and hides its secrets
  origin: bulk
  steps:
  - write:
      in.dat: "id\n1\n"
      seed.yml: |
        # Nightly.
        in:
          type: file
          parser: {type: csv} # as agreed
          path_prefix: in.dat
        out: {type: stdout, password: maple-3318}
  - bulk: guess seed.yml
    never_says: [maple]
    stdout: |
      # Nightly.
      in:
        type: file
        parser: # as agreed
          type: csv
          charset: UTF-8
          delimiter: ','
          skip_header_lines: 1
          columns:
          - {name: id, type: long, as_written: true}
        path_prefix: in.dat
      out: {type: stdout, password: ***}

- name: preview lines up wide characters, escapes controls and shows the newer types
  origin: bulk
  steps:
  - write:
      in.csv: "東京都庁舎,1.50,2024-01-02,AAE=\n\"a\e\nb\",,,\n"
      job.yml: |
        in:
          type: file
          path_prefix: in.csv
          parser:
            type: csv
            columns:
            - {name: s, type: string}
            - {name: n, type: decimal}
            - {name: d, type: date}
            - {name: b, type: binary}
  - bulk: preview job.yml
    stdout: |
      +------------+-----------+------------+----------+
      |   s:string | n:decimal |     d:date | b:binary |
      +------------+-----------+------------+----------+
      | 東京都庁舎 |      1.50 | 2024-01-02 |     AAE= |
      | a\u{1b}\nb |           |            |          |
      +------------+-----------+------------+----------+

- name: a header that comes again in joined files
  origin: bulk
  steps:
  - write:
      in.dat: "id,n\n1,a\nid,n\n2,b\n3,c\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "1,a\n2,b\n3,c\n"

- name: a first row whose word comes again among numbers is data
  origin: bulk
  steps:
  - write:
      in.dat: "x,open\ny,5\nw,open\nq,7\nr,8\ns,9\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "x,open\ny,5\nw,open\nq,7\nr,8\ns,9\n"

- name: one column of names with commas loses none
  origin: bulk
  steps:
  - write:
      in.dat: "name\nSmith, J\nNg, A\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "Smith, J\nNg, A\n"

- name: JSON under a comment is not read as a table
  origin: bulk
  steps:
  - write:
      in.dat: "// exported\n{\"id\":1}\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    exit: 65

- name: the marker that is offered for totals skips no record
  origin: bulk
  steps:
  - write:
      in.dat: "item,note,qty\nTotally,a,5\nnut,b,6\nTotal,,11\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
    exit: 78
    says: ['"Total,"']
  - bulk: guess seed.yml -o job.yml --set in.parser.comment_line_marker=Total,
  - bulk: run job.yml
    stdout: "Totally,a,5\nnut,b,6\n"

- name: a footnote is a question, and is not taken for a header
  origin: bulk
  steps:
  - write:
      in.dat: "id,item,qty\n1,a,5\n2,b,6\n3,c,7\n\nMade by hand, in May\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
    exit: 78
    says: ["line 6", footnote, '"Made by hand,"']

- name: a footnote that a spreadsheet has padded is a question
  origin: bulk
  steps:
  - write:
      in.dat: "item,note,qty\na,x,5\nb,y,6\nc,z,7\n,,\nSource: us,,\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
    exit: 78
    says: ["line 6", footnote]
  - bulk: guess seed.yml -o job.yml --set in.parser.comment_line_marker=null
  - bulk: run job.yml
    stdout: "a,x,5\nb,y,6\nc,z,7\nSource: us,,\n"

- name: a sparse last record is no footnote
  origin: bulk
  steps:
  - write:
      in.dat: "item,note,qty\na,x,5\nb,y,6\nc,z,7\nd,,\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "a,x,5\nb,y,6\nc,z,7\nd,,\n"

- name: totals at the end of a large file are a question
  origin: bulk
  steps:
  - write:
      in.dat:
        parts: ["tag,note,qty\n", {text: "filler-filler-filler-filler-filler,a,1\n", times: 120000}, "Total,,120000\n"]
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
    exit: 78
    says: ["the last line", totals]

- name: dates as column names
  origin: bulk
  steps:
  - write:
      in.dat: "item,2024-01-01,2024-02-01\na,5,6\nb,8,9\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "a,5,6\nb,8,9\n"

- name: LTSV with blank lines, unusual labels and a repeated one
  origin: bulk
  steps:
  - write:
      in.dat: "@at:1\t2nd try:x\n \t \n@at:2\t2nd try:y\t@at:3\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "1,x\n3,y\n"

- name: LTSV with a damaged line is not read as a table
  origin: bulk
  steps:
  - write:
      in.dat: "a:1\tb:2\na:3\tb:4\na"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    exit: 65
    says: ["line 3", "no label"]

- name: URLs between tabs are not LTSV
  origin: bulk
  steps:
  - write:
      in.dat: "http://a\thttps://b\nhttp://a\thttps://d\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "http://a,https://b\nhttp://a,https://d\n"

- name: pound signs are not Polish letters
  origin: bulk
  steps:
  - write:
      in.dat: {text: "id,paid\n1,£72.50\n2,£3\n", charset: windows-1252}
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
    says: ['windows-1252, as in "£72.50"']
  - bulk: run job.yml
    stdout: "1,£72.50\n2,£3\n"

- name: entries of an archive are chosen by name
  origin: bulk
  steps:
  - write:
      in.dat: {base64: UEsDBBQAAAAAAAAAIQDTkshMCQAAAAkAAAAFAAAAYS5jc3ZpZCxuCjEseApQSwMEFAAAAAAAAAAhADYPhCYLAAAACwAAAAYAAABSRUFETUVBYm91dAp0aGlzClBLAQIUAxQAAAAAAAAAIQDTkshMCQAAAAkAAAAFAAAAAAAAAAAAAACAAQAAAABhLmNzdlBLAQIUAxQAAAAAAAAAIQA2D4QmCwAAAAsAAAAGAAAAAAAAAAAAAACAASwAAABSRUFETUVQSwUGAAAAAAIAAgBnAAAAWwAAAAAA}
      seed.yml: |
        in: {type: file, path: in.dat, decoders: [{type: zip, match_name: '\.csv$'}]}
        out: {type: stdout}
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "1,x\n"
  - bulk: run job.yml --set in.decoders[0].match_name=tsv
    exit: 65
    says: [in.dat, match_name]

- name: quotes that would join whole lines of a TSV file are a question
  origin: bulk
  steps:
  - write:
      in.dat: "id\tsize\n1\t\"big\n2\tmid\n3\t5\"\n4\tsmall\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
    exit: 78
    says: ["line 4", "`quote`"]
  - bulk: guess seed.yml -o job.yml --set in.parser.quote=null
  - bulk: run job.yml
    stdout: "1,\"big\n2,mid\n3,5\"\n4,small\n"
  - write: {in.dat: "id\tsize\n1\t\"big\nand tall\"\n2\tsmall\n"}
  - bulk: guess seed.yml -o job.yml
  - bulk: run job.yml
    stdout: "1,big\nand tall\n2,small\n"

- name: blank rows that are shorter or longer than the records
  origin: bulk
  steps:
  - write:
      in.dat: "id,item,qty,\n1,bolt,5,\n,,\n2,nut,6,\n,,,,,\n"
      seed.yml: *seed
  - bulk: guess seed.yml -o job.yml
    says: [skip_blank_rows]
  - bulk: run job.yml
    stdout: "1,bolt,5\n2,nut,6\n"

- name: totals are known by their sums, whatever their label
  origin: bulk
  steps:
  - write: {in.dat: "item;qty;price\na;2;1,50\nb;3;2,25\n;;3,75\n"}
  - {bulk: copy in.dat -, exit: 78, says: ["line 4 may be a row of totals", '";;3,75"']}
  - bulk: copy in.dat - --set 'in.parser.comment_line_marker=;;3,75'
    stdout: "item,qty,price\na,2,1.50\nb,3,2.25\n"
  - write: {in.dat: "item,qty\na,2\nb,3\nTotal,5\n"}
  - {bulk: copy in.dat -, exit: 78, says: ["line 4 may be a row of totals", '"Total,"']}
  - write: {in.dat: "item,qty,price\na,2,$10\nb,3,$20\nc,4,$5\nAll,9,$35\n"}
  - {bulk: copy in.dat -, exit: 78, says: ["line 5 may be a row of totals"]}
  - write: {in.dat: "qty,item\n60,a\n-5,b\n5,c\n60,\n"}
  - {bulk: copy in.dat -, exit: 78, says: ["remove it from the file"], never_says: ['"60,"']}
  - write:
      in.dat:
        parts: ["tag,qty\n", {text: "filler-filler-filler-filler-filler,2\n", times: 120000}, ",240000\n"]
  - {bulk: copy in.dat -, exit: 78, says: ["the last line may be a row of totals"]}

- name: a last record that only resembles totals is loaded
  origin: bulk
  steps:
  - write: {in.dat: &other "item,qty\na,2\nb,3\n,6\n"}
  - {bulk: copy in.dat -, stdout: *other}
  - write: {in.dat: &chance "id,n,item\n1,1,a\n2,2,b\n3,3,c\n"}
  - {bulk: copy in.dat -, stdout: *chance}
  - write: {in.dat: &third "id,qty,item\n1,10,a\n2,20,b\n3,30,\n"}
  - {bulk: copy in.dat -, stdout: *third}
  - write: {in.dat: &gaps "item,qty\n,2\nb,3\n,5\n"}
  - {bulk: copy in.dat -, stdout: *gaps}
  - write: {in.dat: &firm "firm,staff\nShell,2\nEni,3\nTotal,4\n"}
  - {bulk: copy in.dat -, stdout: *firm}
