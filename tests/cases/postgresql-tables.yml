- name: a wrong database, user or role is a config error
  origin: bulk
  needs: [postgresql]
  steps:
  - write:
      job.yml: |
        in: {type: postgresql, url: 'postgresql://bulk:hush-hush@127.0.0.1:@postgresql_port@/cases', query: select 1}
        out: {type: stdout}
  - {bulk: run job.yml --set in.database=lost, exit: 78, says: ['"lost"'], never_says: [hush]}
  - {bulk: run job.yml --set in.user=nobody, exit: 78, says: ['"nobody"'], never_says: [hush]}
  - {bulk: run job.yml --set in.role_name=mayor, exit: 78, says: ['"mayor"'], never_says: [hush]}

- name: the session has the job's role, name, schema, zone and time limit
  origin: bulk
  needs: [postgresql]
  steps:
  - write:
      job.yml: |
        in:
          type: postgresql
          url: postgresql://bulk@127.0.0.1:@postgresql_port@/cases?currentSchema=shop&serverTimezone=%2B05:30&fetchSize=9
          role_name: pg_monitor
          application_name: nightly
          statement_timeout_millis: 90000
          query: |
            select current_user, current_setting('application_name') as a, current_setting('search_path') as b,
              current_setting('statement_timeout') as c, '2024-01-01 05:30'::timestamptz as d, '2024-01-01 05:30'::timestamp as e
        out: {type: stdout}
  - bulk: run job.yml
    says: [fetchSize]
    stdout: |
      pg_monitor,nightly,"shop",90s,2024-01-01 00:00:00.000000 +0000,2024-01-01 00:00:00.000000 +0000

- name: replace swaps a bare table, and keeps one that has anything else
  origin: bulk
  needs: [postgresql]
  steps:
  - sql: |
      create table bare (id int not null, v text); create table noted (id int); comment on column noted.id is 'kept';
      create table granted (id int); grant select (id) on granted to public;
      create table parent (id int); create table child () inherits (parent);
      create table typed (id int); create function f(typed) returns int language sql as 'select 1';
      create table before as select oid, relname from pg_class where relname in ('bare', 'noted', 'granted', 'child', 'typed');
  - write:
      job.yml: &one |
        in: {type: config, columns: [{name: id, type: long}], values: [[[7]]]}
        out: {type: postgresql, url: 'postgresql://bulk@127.0.0.1:@postgresql_port@/cases', table: t, mode: replace}
  - bulk: run job.yml --set out.table=bare
  - bulk: run job.yml --set out.table=noted
  - bulk: run job.yml --set out.table=granted
  - bulk: run job.yml --set out.table=child
  - bulk: run job.yml --set out.table=typed
  - sql: |
      select relname from before where oid <> relname::text::regclass; select * from bare, noted, granted, parent, typed;
      select attname, format_type(atttypid, atttypmod), attnotnull from pg_attribute where attrelid = 'bare'::regclass and attnum > 0 order by attnum
    rows: |
      bare
      7|NULL|7|7|7|7
      id|integer|t
      v|text|f

- name: a created table's index and sequence are named after it
  origin: bulk
  needs: [postgresql]
  steps:
  - write: {job.yml: *one}
  - bulk: "run job.yml --set 'out.column_options={id: {type: serial primary key}}'"
  - bulk: "run job.yml --set 'out.column_options={id: {type: serial primary key}}'"
  - sql: select relname from pg_class where relnamespace = 'public'::regnamespace and relname not like '%commits%' order by 1
    rows: |
      t
      t_id_seq
      t_pkey

- name: partitions, identity and generated columns, and a trigger that fills a required column
  origin: bulk
  needs: [postgresql]
  steps:
  - sql: |
      create table t (id int generated always as identity primary key, twice int generated always as (id * 2) stored, v text not null) partition by range (id);
      create table low partition of t for values from (0) to (5); create table high partition of t default;
      create function fill() returns trigger language plpgsql as $$ begin new.v := coalesce(new.v, 'filled'); return new; end $$;
      create trigger fill before insert on t for each row execute function fill();
  - write:
      job.yml: |
        in: {type: config, columns: [{name: id, type: long}, {name: v, type: string}], values: [[[1, a], [7, null]]]}
        out: {type: postgresql, url: 'postgresql://bulk@127.0.0.1:@postgresql_port@/cases', table: t, mode: merge}
      read.yml: |
        in: {type: postgresql, url: 'postgresql://bulk@127.0.0.1:@postgresql_port@/cases', table: t, incremental: true}
        out: {type: stdout}
  - bulk: run job.yml
  - bulk: run job.yml --set out.mode=replace
  - bulk: run read.yml -c diff.yml
    stdout: |
      1,2,a
      7,14,filled

- name: a user with few rights reads a view incrementally and loads a table
  origin: bulk
  needs: [postgresql]
  steps:
  - sql: |
      drop role if exists clerk; create role clerk login;
      create table src (id serial primary key, at timestamptz default now()); insert into src default values;
      create view recent as select * from src; grant select on recent to clerk;
      create table dst (id int, at timestamptz); grant insert on dst to clerk;
      create schema scratch authorization clerk;
  - write:
      job.yml: |
        in: {type: postgresql, url: 'postgresql://clerk@127.0.0.1:@postgresql_port@/cases', table: recent, incremental: true, incremental_columns: [at]}
        out: {type: postgresql, url: 'postgresql://clerk@127.0.0.1:@postgresql_port@/cases', table: dst, mode: insert, temp_schema: scratch}
  - bulk: run job.yml -c diff.yml
  - bulk: run job.yml -c diff.yml
  - {bulk: run job.yml --set in.table=src, exit: 78, says: [permission denied]}
  - {sql: select id from dst, rows: "1\n"}

- name: a name is cut as the server cuts it, and a backslash in one stays
  origin: bulk
  needs: [postgresql]
  steps:
  - write:
      job.yml: |
        in: {type: config, columns: [{name: 'ああああああああああああああああああああaいう', type: long}], values: [[[7]]]}
        out: {type: postgresql, url: 'postgresql://bulk@127.0.0.1:@postgresql_port@/cases', table: 'a\''"%s{}aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa', mode: insert}
  - bulk: run job.yml
  - bulk: run job.yml
  - sql: select ああああああああああああああああああああaい from "a\'""%s{}aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
    rows: |
      7
      7

- name: two users load one schema, with no right to each other's tables
  origin: bulk
  needs: [postgresql]
  steps:
  - sql: drop role if exists second; create role second login; grant create on schema public to second;
  - write:
      job.yml: |
        in: {type: config, columns: [{name: id, type: long}], values: [[[7]]]}
        out: {type: postgresql, url: 'postgresql://bulk@127.0.0.1:@postgresql_port@/cases', table: a, mode: insert}
  - bulk: run job.yml
  - bulk: run job.yml --set out.user=second --set out.table=b
  - bulk: run job.yml --set out.user=second --set out.table=b
  - {sql: select id from b, rows: "7\n7\n"}

- name: a password behind the wrong mark in a URL is not taken for a name
  origin: bulk
  needs: [postgresql]
  steps:
  - write:
      job.yml: |
        in: {type: jdbc, user: bulk, url: 'jdbc:postgresql://127.0.0.1:@postgresql_port@/cases&password=hush', table: t}
        out: {type: stdout}
  - {bulk: run job.yml, exit: 78, says: ['`?` before'], never_says: [hush]}
  - {bulk: 'run job.yml --set in.url=jdbc:postgresql://127.0.0.1:@postgresql_port@/cases;password=hush', exit: 78, never_says: [hush]}
  - {bulk: 'run job.yml --set in.url=jdbc:postgresql://127.0.0.1:@postgresql_port@/cases?sslrootcert=a?password=hush', exit: 78, never_says: [hush]}
