"""Times every part of bulk on fresh data, beside its baseline and beside a peer."""

import argparse
import random
import re
import signal
import sys
from contextlib import ExitStack
from pathlib import Path

from .. import servers, verify
from ..__main__ import executable
from ..measure import RunFailed
from .bench import Bench, Cost
from .inputs import Inputs
from .trials import TRIALS, Trial

HEADINGS = ("wall s", "cpu s", "rss MB", "/ base", "peer", "peer s", "peer /")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="survey", description=__doc__)
    add = parser.add_argument
    add("--bulk", type=executable, required=True, metavar="PATH", help="the bulk binary")
    add("--only", type=re.compile, default="", metavar="REGEX", help="trials, by name")
    add("--rows", type=int, nargs="+", default=[1_000, 1_000_000], metavar="N", help="the sizes")
    add("--seed", type=int, default=random.randrange(100_000), metavar="N", help="(a fresh one)")
    add("--runs", type=int, default=3, metavar="N", help="runs of each; the best counts (3)")
    return parser.parse_args()


def describe(trial: Trial, cost: Cost, baseline: Cost | None, peer: float | None) -> str:
    cells = [f"{cost.wall:.3f}", f"{cost.cpu:.3f}", f"{cost.rss_bytes / 1e6:.0f}"]
    cells.append(f"{cost.wall / baseline.wall:.2f}" if baseline else "")
    cells += [type(trial.peer).__name__, f"{peer:.3f}", f"{peer / cost.wall:.2f}"] if peer else []
    return "".join(f"{cell:>10}" for cell in cells)


def survey(bench: Bench, trials: list[Trial], runs: int) -> bool:
    """Prints a line for each trial, and says whether all gave the right output."""
    costs: dict[str | None, Cost] = {}
    for trial in trials:
        try:
            cost = costs[trial.name] = min(bench.time(trial) for _ in range(runs))
            peer = min(filter(None, (bench.time_peer(trial) for _ in range(runs))), default=None)
            line = describe(trial, cost, costs.get(trial.baseline), peer)
        except (RunFailed, verify.WrongOutput) as error:
            line = f"FAILED  {error}"
        print(f"  {trial.name:<28}{line}", flush=True)
    return len(costs) == len(trials)


def main() -> int:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # Unwind, so that servers stop.
    chosen = [trial for trial in TRIALS if arguments.only.search(trial.name)]
    names = {name for trial in chosen for name in (trial.name, trial.baseline)}
    trials = [trial for trial in TRIALS if trial.name in names]
    all_right = True
    for rows in arguments.rows:
        title = f"{rows:,} rows, seed {arguments.seed}"
        print(f"{title:<30}" + "".join(f"{heading:>10}" for heading in HEADINGS))
        with ExitStack() as stack:
            inputs = Inputs(Path(stack.enter_context(servers.scratch_dir())), rows, arguments.seed)
            all_right &= survey(Bench(arguments.bulk, inputs, stack), trials, arguments.runs)
    return int(not all_right)


if __name__ == "__main__":
    sys.exit(main())
