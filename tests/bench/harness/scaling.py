"""Times the race's file jobs on one core and on two, and measures the work that one thread does."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from . import data, servers, stopwatch
from .__main__ import executable, workload_list
from .task import Task
from .workloads import WORKLOADS, Workload

FILE_JOBS = [
    workload
    for workload in WORKLOADS
    if workload.sink in ("csv", "jsonl", "parquet")
    and workload.source not in ("postgres", "mysql")
    and workload.dataset.scalable
]
HEADINGS = ("1 core s", "2 cores s", "gain", "1 thread s", "serial %", "16 cores")
POOL_THREAD = "compute"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scaling", description=__doc__)
    add = parser.add_argument
    add("--bulk", type=executable, required=True, metavar="PATH", help="the bulk binary")
    add("--only", type=workload_list, default=FILE_JOBS, metavar="NAME,...", help="workloads")
    add("--scale", type=float, default=1.0, metavar="F", help="multiplies row counts (1)")
    add("--seed", type=int, default=1, metavar="N", help="seed of the generated data (1)")
    add("--runs", type=int, default=5, metavar="N", help="runs of each; the median counts (5)")
    return parser.parse_args()


class Job:
    """One workload, ready to run again and again."""

    def __init__(self, bulk: Path, task: Task, workload: Workload) -> None:
        self._bulk, self._out_dir, self._file = bulk, task.out_dir, task.scratch / "job.yml"
        self._file.write_text(workload.job(task))

    def _command(self, cores: int, *flags: str) -> list[str]:
        shutil.rmtree(self._out_dir, ignore_errors=True)
        self._out_dir.mkdir()
        stopwatch.fsync_tree(str(self._out_dir))
        allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
        run = [str(self._bulk), "run", str(self._file), "--log-level", "warn", *flags]
        return ["taskset", "--cpu-list", allowed, *run]

    def wall(self, cores: int, *flags: str) -> float:
        command, start = self._command(cores, *flags), time.perf_counter()
        subprocess.run(command, check=True)
        return time.perf_counter() - start

    def serial_share(self) -> float:
        """The CPU time of the busiest thread outside the pool, as a share of all threads'."""
        threads: dict[str, tuple[str, int]] = {}
        with subprocess.Popen(self._command(2)) as process:
            while process.poll() is None:
                with suppress(OSError):  # A thread may end while it is looked at.
                    for thread in Path(f"/proc/{process.pid}/task").iterdir():
                        name = (thread / "comm").read_text().strip()
                        nanos = int((thread / "schedstat").read_text().split()[0])
                        threads[thread.name] = name, nanos
                time.sleep(0.002)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        busiest = max(nanos for name, nanos in threads.values() if name != POOL_THREAD)
        return busiest / sum(nanos for _, nanos in threads.values())


def describe(job: Job, runs: int) -> str:
    job.wall(2)  # Warm up.
    rounds = [
        (job.wall(1), job.wall(2), job.wall(2, "-X", "max_threads=1"), job.serial_share())
        for _ in range(runs)
    ]
    one, two, capped, serial = map(statistics.median, zip(*rounds, strict=True))
    cells = [f"{one:.3f}", f"{two:.3f}", f"{one / two:.2f}", f"{capped:.3f}"]
    cells += [f"{100 * serial:.1f}", f"{min(16, 1 / serial):.1f}"]
    return "".join(f"{cell:>11}" for cell in cells)


def main() -> int:
    arguments = parse_arguments()
    print(" " * 16 + "".join(f"{heading:>11}" for heading in HEADINGS))
    for workload in arguments.only:
        source = data.prepare(workload.dataset, workload.source, arguments.scale, arguments.seed)
        with servers.scratch_dir() as scratch:
            rows, folder = source.expected["row count"], Path(scratch)
            task = Task(
                workload.source, workload.sink, source.columns, rows, source.files, folder, None
            )
            line = describe(Job(arguments.bulk, task, workload), arguments.runs)
        print(f"{workload.name:<16}{line}", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
