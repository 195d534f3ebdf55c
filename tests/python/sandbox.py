"""A test case that runs the binary, which `BULK_BINARY` names, in an empty folder."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

Options = dict[str, Any]

DATA_ERROR = 65
CONFIG_ERROR = 78


class Sandbox(unittest.TestCase):
    """Jobs read `in/` and write Parquet, which keeps every type, to `out/`."""

    maxDiff = None
    parser_type: str

    def setUp(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.input, self.output = folder / "in", folder / "out"
        self.input.mkdir()

    def bulk(self, parser: Options, out: Options, status: int = 0) -> str:
        """Runs a job, checks its exit status, and returns its messages."""
        shutil.rmtree(self.output, ignore_errors=True)
        parser = {"type": self.parser_type} | parser
        source = {"type": "file", "path_prefix": "in/", "parser": parser}
        job = self.input.with_name("job.yml")
        job.write_text(json.dumps({"in": source, "out": out}, ensure_ascii=False))
        return self.command(["run", job.name], status)

    def command(self, arguments: list[str], status: int) -> str:
        run = subprocess.run(
            [os.environ["BULK_BINARY"], *arguments],
            cwd=self.input.parent,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(run.returncode, status, run.stderr)
        return run.stderr

    def guess(self, status: int = 0, **parser: Any) -> str:
        """Guesses from a seed with these parser options, and returns the messages.

        After a success, `guessed` gives what the job loads.
        """
        source = {"type": "file", "path_prefix": "in/", "parser": parser}
        seed = {"in": source, "out": parquet_files({})}
        self.input.with_name("seed.yml").write_text(json.dumps(seed))
        return self.command(["guess", "seed.yml", "-o", "guessed.yml"], status)

    def guessed(self) -> dict[str, list[Any]]:
        """What the job that was last guessed loads."""
        shutil.rmtree(self.output, ignore_errors=True)
        self.command(["run", "guessed.yml"], 0)
        return dict(pq.read_table(self.written()[0]).to_pydict())

    def written(self) -> list[Path]:
        return sorted(self.output.glob("*.parquet"))

    def load(self, formatter: Options | None = None, **parser: Any) -> pa.Table:
        """What a job with these parser options loads."""
        self.bulk(parser, parquet_files(formatter or {}))
        return pa.concat_tables(pq.read_table(path) for path in self.written())

    def assert_loads(self, expected: dict[str, list[Any]], **parser: Any) -> None:
        loaded = self.load(**parser).to_pydict()
        self.assertEqual(list(loaded.items()), list(expected.items()))

    def assert_stops(self, status: int, *texts: str, **parser: Any) -> None:
        message = self.bulk(parser, parquet_files({}), status)
        for text in texts:
            self.assertIn(text, message)
        self.assertEqual(self.written(), [])


def parquet_files(formatter: Options) -> Options:
    return {
        "type": "file",
        "path_prefix": "out/",
        "file_ext": "parquet",
        "formatter": {"type": "parquet"} | formatter,
    }


def columns(**types: str) -> list[Options]:
    return [{"name": name, "type": kind} for name, kind in types.items()]
