"""Runs the contenders of one workload in turn, verifying every output."""

import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from . import contenders, data, servers, stopwatch, verify
from .contenders import Contender, Role
from .task import Task
from .workloads import Workload

TIMEOUT = 600  # Seconds after which a run is abandoned.
SLOW = 3.0  # A peer this many times slower than the fastest, and over 5 s, is run only once.


class RunFailed(Exception):
    """The contender did not finish successfully."""


@dataclass(frozen=True)
class Sample:
    wall: float
    cpu: float
    process_wall: float
    """Like `wall`, but with interpreter start and imports left in."""
    server_cpu: float
    other_cpu: float
    """CPU the rest of the machine used meanwhile. If this is large, distrust `wall`."""
    rss_bytes: int
    output_bytes: int


@dataclass
class Entry:
    name: str
    role: Role
    samples: list[Sample] = field(default_factory=list)
    error: str | None = None

    def median(self, measure: str) -> float:
        return float(statistics.median(getattr(sample, measure) for sample in self.samples))


@dataclass(frozen=True)
class Result:
    workload: str
    rows: int
    input_bytes: int
    favourites: list[str]
    """Peers without which a ratio would flatter bulk."""
    entries: list[Entry]

    def fastest(self, role: Role) -> Entry | None:
        valid = [e for e in self.entries if e.role == role and e.samples and not e.error]
        return min(valid, key=lambda entry: entry.median("wall"), default=None)

    @property
    def ratio(self) -> float:
        """Fastest peer's wall time over bulk's; 0 if bulk or a favourite failed."""
        if any(entry.error for entry in self.entries if entry.name in self.favourites):
            return 0.0
        peer, bulk = self.fastest("peer"), self.fastest("bulk")
        return peer.median("wall") / bulk.median("wall") if peer and bulk else 0.0


def race(
    workload: Workload,
    entrants: Sequence[Contender],
    *,
    scale: float,
    seed: int,
    runs: int,
    floors: bool,
) -> Result:
    medium = "csv" if workload.source in ("postgres", "mysql") else workload.source
    source = data.prepare(workload.dataset, medium, scale, seed)
    rows = source.expected["row count"]
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(servers.scratch_dir()))
        server = None
        if "postgres" in (workload.source, workload.sink):
            server = stack.enter_context(servers.postgres())
        elif "mysql" in (workload.source, workload.sink):
            server = stack.enter_context(servers.mariadb())
        login = server.login if server else None
        task = Task(
            workload.source, workload.sink, source.columns, rows, source.files, scratch, login
        )
        subprocess.run(["cat", *source.files], stdout=subprocess.DEVNULL, check=True)  # Warm up.
        servers.fill_source_table(task)
        (scratch / "job.yml").write_text(workload.job(task))
        lineup = [*entrants, *(contenders.floors(task, server) if floors else [])]
        entries = [Entry(contender.name, contender.role) for contender in lineup]
        size = sum(file.stat().st_size for file in source.files)
        result = Result(workload.name, rows, size, workload.peers(everyone=False), entries)
        for _ in range(runs):
            for contender, entry in zip(lineup, entries, strict=True):
                if entry.error or _outclassed(entry, result):
                    continue
                try:
                    sample = _run_once(contender, task, server, cold=workload.cold)
                    entry.samples.append(sample)
                    if contender.role != "floor":
                        verify.check(task, source.expected)
                except (RunFailed, verify.WrongOutput) as error:
                    entry.error = str(error)
    return result


def _outclassed(entry: Entry, result: Result) -> bool:
    leader = result.fastest("peer")
    if entry.role != "peer" or not entry.samples or not leader:
        return False
    return entry.median("wall") > max(5.0, SLOW * leader.median("wall"))


def _run_once(
    contender: Contender, task: Task, server: servers.Server | None, *, cold: bool
) -> Sample:
    log, inner = task.scratch / "run.log", task.scratch / "inner.json"
    inner.unlink(missing_ok=True)
    for leftover in (task.out_dir, task.scratch / "dlt"):
        shutil.rmtree(leftover, ignore_errors=True)
    task.out_dir.mkdir()
    stopwatch.fsync_tree(str(task.out_dir))  # Pay for the deletion before the clock starts.
    servers.reset_target_table(task)
    command = [sys.executable, "-IS", stopwatch.__file__, str(task.out_dir), str(log)]
    command += contender.command(task)

    server_before = server.cpu_seconds() if server else 0.0
    machine_before = _machine_cpu_seconds()
    status, process_wall, process_cpu, rss = json.loads(supervise(command, task.scratch))
    machine_cpu = _machine_cpu_seconds() - machine_before
    server_cpu = server.cpu_seconds() - server_before if server else 0.0

    if status:
        raise RunFailed(f"exit status {status}: {complaint(log)}")
    wall, cpu = process_wall, process_cpu
    if inner.exists() and not cold:
        wall, cpu = json.loads(inner.read_text())
    other_cpu = max(0.0, machine_cpu - process_cpu - server_cpu)
    written = sum(path.stat().st_size for path in task.out_dir.rglob("*") if path.is_file())
    return Sample(wall, cpu, process_wall, server_cpu, other_cpu, rss, written)


def supervise(command: Sequence[str], folder: Path) -> bytes:
    """Runs the stopwatch, and ends it with its children on a timeout or an interruption."""
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | contenders.ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        report, problem = process.communicate(timeout=TIMEOUT)
    except subprocess.TimeoutExpired:
        raise RunFailed(f"still running after {TIMEOUT} s") from None
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    if process.returncode:
        raise RunFailed(f"could not start: {problem.decode().strip().splitlines()[-1]}")
    return report


def complaint(log: Path) -> str:
    lines = log.read_text(errors="replace").strip().splitlines() or ["no output"]
    errors = [line for line in lines if "error" in line.lower()]
    return (errors or lines)[-1].strip()[:300]


def _machine_cpu_seconds() -> float:
    with open("/proc/stat") as file:
        user, nice, system, _, _, irq, softirq, steal = map(int, file.readline().split()[1:9])
    return (user + nice + system + irq + softirq + steal) / os.sysconf("SC_CLK_TCK")
