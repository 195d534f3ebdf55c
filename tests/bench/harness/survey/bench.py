"""Runs trials on one set of inputs, and checks what they wrote."""

import json
import shlex
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from .. import servers, sql, stopwatch, verify
from ..measure import RunFailed, complaint, supervise
from ..task import Login, Task
from .inputs import Inputs
from .trials import DATABASES, Options, Trial, csv


@dataclass(frozen=True, order=True)
class Cost:
    wall: float
    cpu: float
    rss_bytes: int


class Bench:
    """A working folder, and the servers that its trials have needed so far."""

    def __init__(self, bulk: Path, inputs: Inputs, stack: ExitStack) -> None:
        self._bulk, self._inputs, self._stack = bulk, inputs, stack
        self._work = inputs.folder / "work"
        self._logins: dict[str, Login] = {}
        self._filled: set[str] = set()

    def time(self, trial: Trial) -> Cost:
        source = self._input(trial)
        self._prepare({"in": source, "filters": trial.filters, "out": self._output(trial.out)})
        arguments = shlex.split(trial.command.replace("{source}", source.get("path", "")))
        if trial.again:
            self._run(arguments)
        cost = self._run(arguments)
        if trial.exact:
            written = f"read_parquet('{self._work}/out/*.parquet')"
            found = verify.checksums(self._inputs.db, written, self._inputs.columns)
            if found != self._inputs.expected:
                raise verify.WrongOutput("the output differs from the orders")
        return cost

    def time_peer(self, trial: Trial) -> float | None:
        if trial.peer is None:
            return None
        is_table = trial.source in DATABASES
        source = self._database_file("source") if is_table else self._inputs.path(trial.source)
        columns, rows = tuple(self._inputs.columns), self._inputs.rows
        task = Task("csv", "parquet", columns, rows, (source,), self._work, None)
        self._prepare({})
        start = time.perf_counter()
        trial.peer.run(task)
        stopwatch.fsync_tree(str(task.out_dir))
        return time.perf_counter() - start

    def _prepare(self, job: Options) -> None:
        shutil.rmtree(self._work, ignore_errors=True)
        (self._work / "out").mkdir(parents=True)
        (self._work / "job.yml").write_text(json.dumps(job, ensure_ascii=False))
        subprocess.run(["sync", "--file-system", self._work], check=True)

    def _run(self, arguments: list[str]) -> Cost:
        log = self._work / "run.log"
        command = [sys.executable, "-IS", stopwatch.__file__, "out", str(log), str(self._bulk)]
        status, *cost = json.loads(supervise(command + arguments, self._work))
        if status:
            raise RunFailed(f"exit status {status}: {complaint(log)}")
        return Cost(*cost)

    def _input(self, trial: Trial) -> Options:
        if trial.source not in DATABASES:
            path = self._inputs.path(trial.source)
            return {"type": "file", "path": str(path / "*" if path.is_dir() else path)} | trial.read
        connection = self._connection(trial.source, "source")
        if trial.source not in self._filled:
            self._filled.add(trial.source)
            table = {"table": "orders", "create_table_constraint": "PRIMARY KEY (order_id)"}
            file = {"type": "file", "path": str(self._inputs.path("plain.csv"))}
            self._prepare({"in": file | csv(), "out": connection | table | {"mode": "replace"}})
            self._run(["run", "job.yml"])
            if trial.source == "postgresql":
                self._execute(trial.source, "VACUUM ANALYZE orders")
        return connection | trial.read

    def _output(self, out: Options) -> Options:
        if out["type"] not in DATABASES:
            return out
        connection = self._connection(out["type"], "target")
        self._execute(out["type"], "DROP TABLE IF EXISTS loaded")
        return connection | out

    def _connection(self, database: str, role: str) -> Options:
        if database == "sqlite":
            return {"type": database, "path": str(self._database_file(role))}
        if database not in self._logins:
            server = servers.postgres() if database == "postgresql" else servers.mariadb()
            self._logins[database] = self._stack.enter_context(server).login
        return {"type": database, "url": self._logins[database].url(database)}

    def _database_file(self, role: str) -> Path:
        return self._inputs.folder / f"{role}.sqlite"

    def _execute(self, database: str, statement: str) -> None:
        if database == "sqlite":
            with closing(sqlite3.connect(self._database_file("target"))) as db:
                db.execute(statement)
        elif database == "postgresql":
            sql.run(sql.psql(self._logins[database], statement, "CHECKPOINT"))
        else:
            sql.run(sql.mariadb(self._logins[database], statement))
