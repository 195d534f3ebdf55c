- name: every type with a binary form copies to a twin and to a new table
  origin: bulk
  needs: [postgresql]
  steps:
  - sql: |
      create type mood as enum ('calm', 'a''b\c');
      create domain price as numeric(7,3) check (value > -5000);
      create domain dear as price;
      create table src (id int, s int2, l int8, o oid, r float4, d float8, ok bool, n numeric(38,10), f numeric(5,5),
        w numeric(38,0), p dear, c char(3), v varchar(5), x text collate "POSIX", nm name, m mood, b bytea, day date,
        t time, t0 time(0), ts timestamp, tz timestamptz, tz3 timestamptz(3), j json, jb jsonb, u uuid);
      insert into src values
       (-2147483648, -32768, -9223372036854775808, 0, 1e-45, 5e-324, false, -9999999999999999999999999999.9999999999, -0.00001,
        -1e37, -0.001, 'a', '', E'\\.\t\r\n\\N', '', 'calm', '\x', '0001-01-01',
        '00:00', '00:00', '0001-01-01', '0001-01-01 00:00+00', '1969-12-31 23:59:59.999+00', 'null', 'null', '00000000-0000-0000-0000-000000000000'),
       (2147483647, 32767, 9223372036854775807, 4294967295, 3.4028235e38, 1.7976931348623157e308, true, 10000.0000000001, 0.99999,
        99999999999999999999999999999999999999, 9999.999, '🌊🌊🌊', '灯台 🌊 ', repeat('long', 100000), repeat('n', 63), 'a''b\c', '\x00ff5c0a', '9999-12-31',
        '24:00', '23:59:59', '9999-12-31 23:59:59.999999', '9999-12-31 23:59:59.999999+00', '2000-01-01 00:00:00.001+00',
        '{"b":1,"a":[1.5,"\\u0000"]}', '{"a": 123456789012345678901234567890.10, "b": "\\u0000"}', 'ffffffff-ffff-ffff-0123-456789abcdef');
      insert into src (id, r, d, n, f, w) values (1, 'NaN', 'Infinity', 0, 0, 0), (2, '-Infinity', 'NaN', 1e20, 0.5, 10000), (3, '-0', '-0', null, null, null),
       (4, 0.1, 0.1, 0.1, 0.1, 1);
      insert into src default values;
      create table twin (like src);
  - write:
      job.yml: &copy |
        in: {type: postgresql, url: 'postgresql://bulk@127.0.0.1:@postgresql_port@/cases', table: src}
        out: {type: postgresql, url: 'postgresql://bulk@127.0.0.1:@postgresql_port@/cases', table: twin, mode: insert}
  - bulk: run job.yml
  - bulk: run job.yml --set out.table=fresh
  - sql: &differences |
      (select src::text from src except all select twin::text from twin) union all (select twin::text from twin except all select src::text from src);
      (select src::text from src except all select fresh::text from fresh) union all (select fresh::text from fresh except all select src::text from src);
      select a.attname, format_type(b.atttypid, b.atttypmod) from pg_attribute a join pg_attribute b using (attnum)
      where a.attrelid = 'src'::regclass and b.attrelid = 'fresh'::regclass and (a.atttypid, a.atttypmod) <> (b.atttypid, b.atttypmod);
    rows: |
      p|numeric(7,3)
  - sql: |
      alter table src add span interval default '1 day'; alter table twin add span interval; truncate twin; drop table fresh;
  - bulk: run job.yml
  - bulk: run job.yml --set out.table=fresh
  - sql: *differences
    rows: |
      p|numeric(7,3)

- name: every other type copies exactly, whatever the server's own output settings
  origin: bulk
  needs: [postgresql]
  steps:
  - sql: |
      create extension hstore; create extension citext;
      create type pair as (a int, b text);
      create table src (n numeric, wide numeric(60,10), tens numeric(5,-2), cash money, one bit(1), bits bit(4), vb varbit, span interval,
        days interval day, tz timetz, ip inet, net cidr, mac macaddr, doc xml, pt point, ir int4range, tr tstzrange, ds date[], fs float8[],
        bs bytea[], ws text[], p pair, h hstore, ci citext, ch "char", tv tsvector);
      insert into src values
       (1.500, 1e49 + 0.5, 1234500, '-92233720368547758.08', '1', '0101', '', '-1 mon 2 days -00:00:00.000001', '3 days', '23:59:59.5+05:45',
        '10.1.2.3', '10.0.0.0/8', '08:00:2b:01:02:03', '<a b="c">&amp;</a>', '(0.30000000000000004,2)', '[1,5)', '[2024-01-02 03:04:05+09,infinity)',
        '{2024-01-02,infinity}', '{0.30000000000000004,NaN}', '{"\\x00ff"}', '[0:1]={"tab	","\\"}', '(,)', 'a=>1, b=>NULL', 'MiXed', 'x', 'a:1 b:2'),
       ('NaN', 0, 0, 12.5, '0', '0000', '1', '178000000 years', '0', '00:00+00', '::1/64', '::/0', null, '', null, 'empty', null, '{}', null, null, '{{a},{NULL}}', '(1,"x y")', '', '', '', '');
      insert into src (n) values ('Infinity'), ('-Infinity'), (1e-300), (null);
      create table twin (like src);
      alter database cases set datestyle = 'SQL, DMY'; alter database cases set intervalstyle = sql_standard;
      alter database cases set extra_float_digits = -3; alter database cases set bytea_output = escape;
      alter database cases set timezone = 'Asia/Kathmandu'; alter database cases set standard_conforming_strings = off;
  - write: {job.yml: *copy}
  - bulk: run job.yml
  - bulk: run job.yml --set out.table=fresh
  - sql: set extra_float_digits = 3; select count(*) from src s join twin t on s::text = t::text
    rows: |
      6
  - sql: *differences
    rows: ''

- name: a type that the target database lacks becomes text
  origin: bulk
  needs: [postgresql]
  steps:
  - sql: |
      create type mood as enum ('calm'); create table src (m mood, ms mood[]); insert into src values ('calm', '{calm}');
      drop database if exists other; create database other;
  - write: {job.yml: *copy}
  - bulk: run job.yml --set out.database=other
  - sql: |
      \connect other
      select *, pg_typeof(m), pg_typeof(ms) from twin
    rows: |
      calm|{calm}|text|text

- name: infinite times and NaN in a decimal stop the job, and travel as text
  origin: bulk
  needs: [postgresql]
  steps:
  - sql: |
      create table src (day date, at timestamptz, n numeric(5,2)); create table twin (like src);
      insert into src values ('-infinity', null, null), (null, 'infinity', null), (null, null, 'NaN'),
       ('0044-03-15 BC', '10000-01-01 00:00+00', 1), ('2024-01-02', '2024-01-02 03:04+00', 2);
  - write: {job.yml: *copy}
  - bulk: run job.yml
    exit: 65
    says: [column day, '-infinity', 'value_type: string']
  - bulk: run job.yml --max-rejects 4
  - sql: select * from twin; truncate twin
    rows: |
      2024-01-02|2024-01-02 03:04:00+00|2.00
  - bulk: >-
      run job.yml --set 'in.column_options={day: {value_type: string}, at: {value_type: string}, n: {value_type: string}}'
      --set 'out.column_options={day: {value_type: pass}, at: {value_type: pass}, n: {value_type: pass}}'
  - sql: select count(*) from src s join twin t on s::text = t::text
    rows: |
      5

- name: what the catalogue shows that a column cannot hold is rejected by row
  origin: bulk
  needs: [postgresql]
  steps:
  - sql: |
      create type mood as enum ('calm');
      create table t (m mood, u uuid, j jsonb, clock time, nm name, cash money);
  - write:
      in/a.csv: |
        calm,{A0EEBC999C0B4EF8BB6D6BB9BD380A11},"[""\\u0000""]",24:00,n,1.5
        Calm,,,,,
        ,a0eebc99,,,,
        ,,"[""\u0000""]",,,
        ,,,24:00:01,,
        ,,,,あああああああああああああああああああああa,
        ,,,,,92233720368547758.08
      job.yml: |
        in:
          type: file
          path_prefix: in/
          parser:
            type: csv
            columns: [{name: m, type: string}, {name: u, type: string}, {name: j, type: string},
                      {name: clock, type: string}, {name: nm, type: string}, {name: cash, type: string}]
        out: {type: postgresql, url: 'postgresql://bulk@127.0.0.1:@postgresql_port@/cases', table: t, mode: insert}
  - bulk: run job.yml
    exit: 65
    says: [in/a.csv, line 2, enum mood]
  - bulk: run job.yml --max-rejects 6
  - sql: select * from t
    rows: |
      calm|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|["\\u0000"]|24:00:00|n|$1.50

- name: the server's refusal names the column or the constraint, and not the whole row
  origin: bulk
  needs: [postgresql]
  steps:
  - sql: |
      create table src (addr text, note text); insert into src values ('nowhere', 'confidential');
      create table twin (addr inet, note text); create table checked (addr text constraint far check (addr <> 'nowhere'), note text);
  - write: {job.yml: *copy}
  - bulk: run job.yml
    exit: 65
    says: ['column "addr"', inet]
    never_says: [confidential]
  - bulk: run job.yml --set out.table=checked
    exit: 65
    says: ['"far"']
    never_says: [confidential]

- name: arrays, records and hstore read as json, and a query may end in a comment or delete rows
  origin: bulk
  needs: [postgresql]
  steps:
  - sql: create extension hstore; create table queue (span interval); insert into queue values ('1 day');
  - write:
      job.yml: |
        in:
          type: postgresql
          url: postgresql://bulk@127.0.0.1:@postgresql_port@/cases
          query: select '{1,NULL}'::int[] as a, row(1, 'x') as r, 'k=>v'::hstore as h, true as t, '1.2.3.4'::inet as i, null as n -- the end
          column_options: {a: {type: json}, r: {type: json}, h: {type: json}, t: {value_type: string}}
        out: {type: stdout}
      queue.yml: |
        in: {type: jdbc, url: 'jdbc:postgresql://127.0.0.1:@postgresql_port@/cases?user=bulk', query: delete from queue returning span;}
        out: {type: stdout}
  - bulk: run job.yml
    stdout: |
      [1,null],{"f1":1,"f2":"x"},{"k":"v"},t,1.2.3.4,
  - bulk: run queue.yml
    stdout: |
      1 day

- name: a numeric with no stated digits is a number to the row filter, to JSON and to an integer column
  origin: bulk
  needs: [postgresql]
  steps:
  - sql: |
      create table t (n numeric); create table whole (n int);
      insert into t values (150.00), (20), (null), ('NaN'), (-1234567890123456789012345678901234567890.5);
  - write:
      json.yml: |
        in: {type: postgresql, url: 'postgresql://bulk@127.0.0.1:@postgresql_port@/cases', table: t}
        out: {type: file, path_prefix: out/r, file_ext: json, formatter: {type: jsonl, newline: LF}}
      filter.yml: |
        in: {type: postgresql, url: 'postgresql://bulk@127.0.0.1:@postgresql_port@/cases', table: t}
        filters: [{type: row, where: n > 100}]
        out: {type: postgresql, url: 'postgresql://bulk@127.0.0.1:@postgresql_port@/cases', table: whole, mode: insert}
  - bulk: run json.yml
  - folder: out
    holds:
      r000.00.json: |
        {"n":150.00}
        {"n":20}
        {"n":null}
        {"n":"NaN"}
        {"n":-1234567890123456789012345678901234567890.5}
  - bulk: run filter.yml
  - {sql: select * from whole, rows: "150\n"}
