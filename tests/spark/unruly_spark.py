#!/usr/bin/env python3
"""Stands in for `spark-submit`, and runs the real driver with no JVM.

It does the worst that Spark may: it takes the partitions from last to first, runs two copies of
each at once, and passes on the outcomes of both.
"""

import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

COPIES = 2
ATTEMPTS = 4


class AccumulatorParam:
    pass


class SparkConf:
    def setAll(self, _pairs: object) -> None:
        pass


class SparkFiles:
    @staticmethod
    def get(name: str) -> str:
        return str(Path(sys.argv[-1]).with_name(name))


class TaskContext:
    @staticmethod
    def get() -> "TaskContext":
        return TaskContext()

    def cpus(self) -> int:
        return 1


class Job:
    """An accumulator and a data set in one."""

    def __init__(self) -> None:
        self.added: list[str] = []
        self.total: Any = None
        self.parts: list[list[int]] = []

    def add(self, messages: list[str]) -> None:
        self.added.extend(messages)

    def foreachPartition(self, run: Callable[[Iterable[int]], None]) -> None:
        def persist(part: list[int]) -> None:
            for _ in range(ATTEMPTS - 1):
                try:
                    return run(part)
                except RuntimeError:
                    continue
            run(part)

        for part in reversed(self.parts):
            with ThreadPoolExecutor(COPIES) as copies:
                list(copies.map(persist, [part] * COPIES))
            self.total.extend(self.added)
            self.added.clear()


class SparkContext:
    applicationId = "unruly"

    def __init__(self, conf: object) -> None:
        self.jobs: dict[int, Job] = {}

    def accumulator(self, total: object, _param: object) -> Job:
        job = self.jobs[threading.get_ident()] = Job()
        job.total = total
        return job

    def parallelize(self, tasks: list[int], count: int) -> Job:
        job, size = self.jobs[threading.get_ident()], len(tasks)
        job.parts = [tasks[size * at // count : size * (at + 1) // count] for at in range(count)]
        return job

    def __getattr__(self, _name: str) -> Callable[..., None]:
        """Files need no shipping, and nothing is cancelled or stopped."""
        return lambda *_arguments, **_options: None


if __name__ == "__main__":
    sys.modules["pyspark"] = sys.modules[__name__]
    exec(
        compile(Path(sys.argv[-1]).read_text(), "driver.py", "exec"),
        {"__name__": "__main__", "__file__": sys.argv[-1]},
    )
