- name: every common type copies to a twin, and to a new table of the same types, by either path
  origin: bulk
  needs: [mysql]
  steps:
  - sql: |
      create table src (id int primary key, i8 tinyint, flag tinyint(1), u24 mediumint unsigned, i64 bigint, u64 bigint unsigned,
        b1 bit(1), b12 bit(12), b64 bit(64), f float, d double, fixed double(8,3), n decimal(38,10), wide decimal(65,30),
        y year, day date, span time(6), wall datetime(6), instant timestamp(6) null,
        c char(3), v varchar(30) collate utf8mb4_bin, old varchar(9) character set latin1, x longtext,
        raw longblob, vb varbinary(4), en enum('it''s', 'a,b', '2', '1', 'c\\d'), st set('x', 'y', 'z'), j json, place point);
      insert into src values
        (1, -128, 1, 16777215, -9223372036854775808, 18446744073709551615, 1, 4095, 18446744073709551615, 3.4028234e38, 1.7976931348623157e308,
         12345.678, -9999999999999999999999999999.9999999999, 99999999999999999999999999999999999.999999999999999999999999999999,
         2155, '9999-12-31', '-838:59:59', '9999-12-31 23:59:59.999999', '2038-01-19 03:14:07.999999',
         '🌊', 'tab\t cr\r nl\n nul\0 \\N ''q'' ', 'é€', repeat('\\港', 30000), x'00ff5c0a095c4e', x'', 'c\\d', 'x,z', '{"a": ["🌊", 1.5]}', point(1.5, -2)),
        (2, 0, 0, 0, 0, 0, 0, 48, 0, 1.2345678, 5e-324, -0.001, 0.0000000001, -0.5,
         1901, '0001-01-01', '-00:00:00.000001', '1000-01-01', '1970-01-01 00:00:01',
         '', 'NULL', '', '\\N', x'', x'00', '1', '', 'null', null);
      insert into src (id) values (3);
      create table twin like src;
      create table inserted like src;
      create table merged like src;
  - write:
      job.yml: |
        in: {type: mysql, url: 'mysql://bulk@127.0.0.1:@mysql_port@/cases', table: src}
        out: {type: mysql, url: 'mysql://bulk@127.0.0.1:@mysql_port@/cases', table: twin, mode: insert}
  - bulk: run job.yml
  - bulk: run job.yml --set out.table=made
  - bulk: run job.yml --set out.table=inserted --set out.options.allowLoadLocalInfile=false
  - bulk: run job.yml --set out.table=merged --set out.mode=merge_direct
  - sql: |
      select count(*), sum(copies) from (select count(*) as copies from
        (select * from src union all select * from twin union all select * from made union all select * from inserted union all select * from merged) as t
        group by id, i8, flag, u24, i64, u64, b1, b12, b64, f, d, fixed, n, wide, y, day, span, wall, instant,
          hex(c), hex(v), hex(old), sha2(x, 256), hex(raw), hex(vb), concat(en), concat(st), concat(j), hex(place)) as t;
      select count(*) from (select 1 from information_schema.columns where table_schema = 'cases' and table_name in ('src', 'made')
        group by column_name, column_type, collation_name) as t;
    rows: |
      3|15
      29

- name: values print exactly, also as text and from expressions
  origin: bulk
  needs: [mysql]
  steps:
  - sql: |
      create table t (`a:b` int, f float, bits bit(12), y year, span time(3), wall datetime(2), n decimal(6,2) zerofill);
      insert into t values (1, 1.2345678, 258, 2024, '-100:00:00.25', '2024-05-01 01:02:03.4', 1.5);
  - write:
      job.yml: |
        in: {type: mysql, url: 'mysql://bulk@127.0.0.1:@mysql_port@/cases', query: 'select `a:b`, f, bits, y, n from t'}
        out: {type: stdout}
      text.yml: |
        in:
          type: mysql
          url: mysql://bulk@127.0.0.1:@mysql_port@/cases
          table: t
          default_column_options: {REAL: &text {value_type: string}, BIT: *text, DATE: *text, TIME: *text, TIMESTAMP: *text}
        out: {type: stdout}
      sums.yml: |
        in:
          type: mysql
          url: mysql://bulk@127.0.0.1:@mysql_port@/cases
          query: |
            select sum(n) as a, avg(`a:b`) as b, null as c, max(bits) as d, ifnull(bits, bits) as e, -0.05 as f, ~0 as g, date(max(wall)) as h
            from t group by bits -- all of it
        out: {type: stdout}
  - {bulk: run job.yml, stdout: "1,1.2345678,258,2024-01-01,1.50\n"}
  - {bulk: run text.yml, stdout: "1,1.2345678,258,2024,-100:00:00.250,2024-05-01 01:02:03.40,1.50\n"}
  - {bulk: run sums.yml, stdout: "1.50,1.0000,,258,258,-0.05,18446744073709551615,2024-05-01\n"}

- name: a date that does not exist is a bad value, unless it is read as text
  origin: bulk
  needs: [mysql]
  steps:
  - sql: set sql_mode = 'ALLOW_INVALID_DATES'; create table t (day date); insert into t values ('2024-02-30'), ('2024-00-01'), ('0000-01-01');
  - write:
      job.yml: |
        in: {type: mysql, url: 'mysql://bulk@127.0.0.1:@mysql_port@/cases', table: t}
        out: {type: stdout}
  - {bulk: run job.yml, exit: 65, says: ['2024-02-30', 'value_type: string']}
  - {bulk: run job.yml --set in.column_options.day.value_type=string, stdout: "2024-02-30\n2024-00-01\n0000-01-01\n"}

- name: what the catalogue shows a column cannot hold is rejected by its line
  origin: bulk
  needs: [mysql]
  steps:
  - sql: |
      create table t (id int, u64 bigint unsigned, price decimal(4,1) unsigned, fixed double(4,1), y year, span time, instant timestamp null,
        en enum('calm', 'windy'), st set('a', 'b'), tiny tinytext, mb3 varchar(5) character set utf8mb3, old varchar(5) character set latin1, bits bit(3));
  - write:
      in/a.csv: |
        1,0,0.5,1.5,2024,838:59:59,2024-01-01,Windy,"b,a",ok,港,€,7
        2,-1,,,,,,,,,,,
        3,,-0.5,,,,,,,,,,
        4,,,1.25,,,,,,,,,
        5,,,,24,,,,,,,,
        6,,,,,839:00:00,,,,,,,
        7,,,,,,1969-12-31,,,,,,
        8,,,,,,,2,,,,,
        9,,,,,,,,"a,c",,,,
        10,,,,,,,,,🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊🌊,,,
        11,,,,,,,,,,🌊,,
        12,,,,,,,,,,,港,
        13,,,,,,,,,,,,8
      job.yml: |
        in:
          type: file
          path_prefix: in/
          parser:
            type: csv
            columns: [{name: id, type: long}, {name: u64, type: long}, {name: price, type: double}, {name: fixed, type: double},
              {name: y, type: long}, {name: span, type: string}, {name: instant, type: string}, {name: en, type: string}, {name: st, type: string},
              {name: tiny, type: string}, {name: mb3, type: string}, {name: old, type: string}, {name: bits, type: long}]
        out: {type: mysql, url: 'mysql://bulk@127.0.0.1:@mysql_port@/cases', table: t, mode: insert}
  - {bulk: run job.yml, exit: 65, says: [a.csv, u64, '18446744073709551615']}
  - bulk: run job.yml --max-rejects 12
  - sql: select id, u64, price, fixed, y, span, instant, en, st, tiny, mb3, old, bits + 0 from t;
    rows: |
      1|0|0.5|1.5|2024|838:59:59|2024-01-01 00:00:00|windy|a,b|ok|港|€|7

- name: a new table holds every character and keeps keys apart, whatever the database's defaults
  origin: bulk
  needs: [mysql]
  steps:
  - sql: alter database cases character set latin1;
  - write:
      job.yml: |
        in:
          type: config
          columns: [{name: k, type: string}, {name: v, type: string}, {name: at, type: timestamp}]
          values: [[[a, 🌊, '1900-01-01 00:00:00.000001 +0000'], [A, 港, null], ['a ', x, null], [á, y, null]]]
        out: {type: mysql, url: 'mysql://bulk@127.0.0.1:@mysql_port@/cases', table: t, mode: merge, merge_keys: [k]}
  - bulk: run job.yml
  - sql: select concat('<', k, '>'), v, at from t order by k;
    rows: |
      <A>|港|NULL
      <a>|🌊|1900-01-01 00:00:00.000001
      <a >|x|NULL
      <á>|y|NULL

- name: the properties that change how values are read have their effect
  origin: bulk
  needs: [mysql]
  steps:
  - sql: create table t (flag tinyint(1), y year, wall datetime); insert into t values (5, 2024, '2024-01-02 09:00:00');
  - write:
      job.yml: |
        in:
          type: jdbc
          url: jdbc:mysql://bulk@127.0.0.1:@mysql_port@/cases?tinyInt1isBit=false
          options: {yearIsDateType: false, sessionVariables: "time_zone='+09:00',div_precision_increment=1"}
          query: select t.*, 1 / 3 as third from t
        out: {type: stdout}
  - {bulk: run job.yml, stdout: "5,2024,2024-01-02 00:00:00.000000 +0000,0.3\n"}

- name: a cursor follows the labels of an enum in their own order
  origin: bulk
  needs: [mysql]
  steps:
  - sql: create table t (stage enum('new', 'paid', 'done') primary key); insert into t values ('new'), ('paid');
  - write:
      job.yml: |
        in: {type: mysql, url: 'mysql://bulk@127.0.0.1:@mysql_port@/cases', table: t, incremental: true}
        out: {type: stdout}
  - {bulk: run job.yml -c diff.yml, stdout: "new\npaid\n"}
  - sql: insert into t values ('done');
  - {bulk: run job.yml -c diff.yml, stdout: "done\n"}
