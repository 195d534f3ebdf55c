"""The Spark application that carries bulk's tasks to `bulk worker`.

It runs in a private folder that also holds the binary and two sockets. At `control`
it is sent Spark's settings, and it stops when that connection closes. Each connection
to `jobs` brings the tasks of one transaction, and takes back their outcomes.
"""

from __future__ import annotations

import errno
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pyspark import AccumulatorParam, SparkConf, SparkContext, SparkFiles, TaskContext

# How the system refuses a binary that was built for another, and how its loader does.
UNFIT_ERRORS = (errno.ENOEXEC, errno.ENOENT, errno.EACCES)
UNFIT_STATUSES = (1, 126, 127)

# Spark's words for a setting that it will never take.
MISTAKES = ("IllegalArgument", "NumberFormat", "Master URL", "ClassNotFound")

# How long Spark has to stop in good order.
STOP_SECONDS = 20

# How many lines of a failure are passed on.
SHOWN_LINES = 6


def message(kind: str, text: str) -> str:
    return json.dumps({kind: text}) + "\n"


def unfit(why: object) -> str:
    return message(
        "unfit",
        f"bulk cannot run on the worker {socket.gethostname()}: {why}\n"
        "Set `exec.worker_binary` to a build for that system.",
    )


def summary(error: Exception) -> str:
    """A Java or Python failure without its stack frames."""
    lines = dict.fromkeys(line.removeprefix(": ") for line in str(error).splitlines())
    noise = (" ", "\t", "An error occurred while calling", "Traceback", "Driver stack")
    telling = [line for line in lines if line and not line.startswith(noise)]
    return "\n".join(telling[:SHOWN_LINES])


def run_tasks(order: dict[str, Any], tasks: Iterable[int]) -> Iterator[str]:
    """On an executor, pipes tasks to a worker, up to the first that fails.

    A task's failure is an outcome like any other, so Spark does not try it again. Only
    a worker that dies is an exception.
    """
    threads = max(1, TaskContext.get().cpus())
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            worker = subprocess.Popen(
                [SparkFiles.get("bulk"), "worker", "--threads", str(threads)],
                env={**os.environ, **order["environment"]},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )
        except OSError as error:
            if error.errno not in UNFIT_ERRORS:
                raise
            yield unfit(error.strerror)
            return
        has_answered = False
        with suppress(BrokenPipeError), worker:
            assert worker.stdin and worker.stdout
            print(order["briefing"], file=worker.stdin)
            for task in tasks:
                has_answered = False
                print(task, file=worker.stdin, flush=True)
                outcome = worker.stdout.readline()
                has_answered = outcome.endswith("\n")
                if has_answered:
                    yield message("outcome", outcome)
                if not has_answered or "failed" in json.loads(outcome):
                    break
        log.seek(0)
        said = log.read()
    sys.stderr.write(said)
    last = "\n".join(said.splitlines()[-SHOWN_LINES:])
    if not has_answered and worker.returncode in UNFIT_STATUSES:
        yield unfit(last)
    elif not has_answered:
        raise RuntimeError(f"bulk worker ended with status {worker.returncode}\n{last}")


class Channel:
    """A connection to bulk, which sends one request and then only listens."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.lock = threading.Lock()
        with connection.makefile(encoding="utf-8") as lines:
            self.request: dict[str, Any] = json.loads(lines.readline())

    def extend(self, messages: Iterable[str]) -> None:
        with self.lock, suppress(OSError):
            self.connection.sendall("".join(messages).encode())

    def when_closed(self, action: Callable[[], object]) -> None:
        def watch() -> None:
            with suppress(OSError):
                self.connection.recv(1)
            action()

        threading.Thread(target=watch, daemon=True).start()


class Relay(AccumulatorParam):  # type: ignore[misc]
    """Adds to a list on an executor, and to a `Channel` in the driver.

    Spark sends a job's result only at its end, but an accumulator as each task ends.
    """

    def zero(self, _value: object) -> list[str]:
        return []

    def addInPlace(self, total: Channel | list[str], more: list[str]) -> Channel | list[str]:
        total.extend(more)
        return total


def run_job(spark: SparkContext, connection: socket.socket) -> None:
    channel = Channel(connection)
    order = channel.request
    name, tasks = order["name"], order.pop("tasks")
    why = "it ended without an outcome for every task"
    try:
        spark.setJobGroup(name, f"transaction {name}", interruptOnCancel=True)
        channel.when_closed(lambda: spark.cancelJobGroup(name))
        outcomes = spark.accumulator(channel, Relay())
        spark.parallelize(tasks, order["partitions"]).foreachPartition(
            lambda part: outcomes.add(list(run_tasks(order, part)))
        )
    except Exception as error:
        why = summary(error)
    # bulk has stopped listening if it has all that it needs.
    channel.extend([message("failed", f"the Spark job failed: {why}")])
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()


def serve(folder: Path) -> None:
    spark: SparkContext | None = None

    def stop() -> None:
        # Any other status than 0 makes the JVM exit, whatever it is doing.
        threading.Timer(STOP_SECONDS, os._exit, [1]).start()
        status = 1
        try:
            if spark:
                spark.stop()
                status = 0
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            os._exit(status)

    with socket.socket(socket.AF_UNIX) as first, socket.socket(socket.AF_UNIX) as jobs:
        first.connect(str(folder / "control"))
        control = Channel(first)
        control.when_closed(stop)
        jobs.bind(str(folder / "jobs"))
        jobs.listen()
        try:
            spark = SparkContext(conf=SparkConf().setAll(list(control.request.items())))
            spark.addFile(str(folder / "bulk"))
            control.extend([message("ready", spark.applicationId)])
        except Exception as error:
            why = summary(error)
            kind = "unfit" if any(word in why for word in MISTAKES) else "failed"
            control.extend([message(kind, f"Spark cannot start: {why}")])
        while True:
            job = (spark, jobs.accept()[0])
            threading.Thread(target=run_job, args=job, daemon=True).start()


if __name__ == "__main__":
    here = Path(__file__).parent
    try:
        serve(here)
    finally:
        if (here / "control").is_socket():
            shutil.rmtree(here, ignore_errors=True)
