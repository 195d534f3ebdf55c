- name: a wrong database, user, table or query is a config error
  origin: bulk
  needs: [mysql]
  steps:
  - write:
      job.yml: |
        in: {type: jdbc, url: 'jdbc:mysql://bulk@127.0.0.1:@mysql_port@/cases', table: absent}
        out: {type: stdout}
      query.yml: |
        in: {type: mysql, url: 'mariadb://bulk@127.0.0.1:@mysql_port@/cases', query: 'select ?'}
        out: {type: stdout}
  - {bulk: run job.yml, exit: 78, says: [absent]}
  - {bulk: run job.yml --set in.database=lost, exit: 78, says: ["'lost'"]}
  - {bulk: run job.yml --set in.password=hush-hush, exit: 78, says: [Access denied], never_says: [hush]}
  - {bulk: run query.yml, exit: 78, says: ['`?`']}
  - {bulk: run query.yml --set in.query=selec, exit: 78, says: [syntax]}

- name: a local file is never sent, and a later statement of a hook may fail
  origin: bulk
  needs: [mysql]
  steps:
  - sql: create table t (v text); create table taken (line text);
  - write:
      private.txt: "mine\n"
      file.yml: |
        in: {type: config, columns: [{name: v, type: string}], values: [[[a]]]}
        out:
          type: mysql
          url: mysql://bulk@127.0.0.1:@mysql_port@/cases
          table: t
          mode: insert
          after_load: load data local infile 'private.txt' into table taken
      late.yml: |
        in: {type: config, columns: [{name: v, type: string}], values: [[[a]]]}
        out:
          type: mysql
          url: mysql://bulk@127.0.0.1:@mysql_port@/cases
          table: t
          mode: insert
          after_load: select 1; insert into taken values ('x'); select * from absent;
  - {bulk: run file.yml, exit: 78, says: [local]}
  - {bulk: run late.yml, exit: 78, says: [absent]}
  - {sql: select count(*) from t; select count(*) from taken;, rows: "0\n0\n"}

- name: a row that the server would skip with a warning fails its whole block
  origin: bulk
  needs: [mysql]
  steps:
  - sql: create table t (id int primary key, v varchar(5) character set koi8r, check (id < 9));
  - write:
      twice.csv: "1,a\n1,b\n"
      check.csv: "1,a\n9,b\n"
      charset.csv: "1,a\n2,港\n"
      job.yml: |
        in: {type: file, path_prefix: twice, parser: {type: csv, columns: [{name: id, type: long}, {name: v, type: string}]}}
        out: {type: mysql, url: 'mysql://bulk@127.0.0.1:@mysql_port@/cases', table: t, mode: insert_direct}
  - {bulk: run job.yml, exit: 65, says: [Duplicate entry]}
  - {bulk: run job.yml --set in.path_prefix=check, exit: 65}
  - {bulk: run job.yml --set in.path_prefix=charset, exit: 65, says: [Incorrect string value]}
  - {bulk: run job.yml --set in.path_prefix=charset --set out.mode=merge_direct, exit: 65, says: [Incorrect string value]}
  - {sql: select count(*) from t;, rows: "0\n"}

- name: replace keeps triggers and the next number, and names a foreign key that cascades
  origin: bulk
  needs: [mysql]
  steps:
  - sql: |
      create table watched (id int);
      create trigger doubles before insert on watched for each row set new.id = new.id + 2;
      create table numbered (id int primary key auto_increment); insert into numbered values (50);
      create table parent (id int primary key); insert into parent values (1);
      create table child (id int, constraint ties foreign key (id) references parent (id) on delete cascade);
  - write:
      job.yml: |
        in: {type: config, columns: [{name: id, type: long}], values: [[[0]]]}
        out: {type: mysql, url: 'mysql://bulk@127.0.0.1:@mysql_port@/cases', table: watched, mode: replace}
  - bulk: run job.yml
  - bulk: run job.yml --set out.table=numbered
  - {bulk: run job.yml --set out.table=parent, exit: 78, says: [ties, child]}
  - sql: insert into watched values (5); insert into numbered values (null); select * from watched; select * from numbered;
    rows: "2\n7\n0\n51\n"

- name: an error after the first rows of a result fails the job
  origin: bulk
  needs: [mysql]
  steps:
  - sql: create table t (id int primary key); insert into t values (1), (2), (3);
  - write:
      job.yml: |
        in:
          type: mysql
          url: mysql://bulk@127.0.0.1:@mysql_port@/cases
          query: select (select id from t where id < o.id) as n from t as o
        out: {type: file, path_prefix: out/r, file_ext: csv, formatter: {type: csv}}
  - {bulk: run job.yml, exit: 65, says: [more than 1 row]}
  - {folder: out, holds: {}}
