"""The peers that can do a trial's work. They run inside this process, so start-up is left out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import adbc_driver_sqlite.dbapi
import polars as pl

from .. import sql
from ..hosted import with_adbc, with_chdb, with_duckdb
from ..hosted.with_polars import TYPES
from ..task import INPUT_TIMESTAMP, SOURCE_TABLE, Task
from .inputs import TIMES


@dataclass(frozen=True)
class Polars:
    scan: dict[str, Any] = field(default_factory=dict)
    time_format: str = INPUT_TIMESTAMP
    step: Callable[[pl.LazyFrame], pl.LazyFrame] = lambda frame: frame
    sink: str = "parquet"
    printed_time: str = "%Y-%m-%d %H:%M:%S%.6f %z"
    printed_zone: str | None = None
    write: dict[str, Any] = field(default_factory=dict)

    def run(self, task: Task) -> None:
        source = task.inputs[0]
        if source.suffix == ".parquet":
            frame = pl.scan_parquet(source, credential_provider=None)
        else:
            reader: Any = pl.scan_ndjson if source.suffix == ".jsonl" else pl.scan_csv
            schema = {column.name: TYPES[column.type] for column in task.columns}
            frame = reader(source, schema=schema, credential_provider=None, **self.scan)
            frame = frame.with_columns(pl.col(TIMES).str.to_datetime(self.time_format, cache=False))
        frame = self.step(frame)
        options: dict[str, Any] = {"compression": "snappy"}
        if self.sink != "parquet":
            frame, options = frame.with_columns(self._printed()), {"check_extension": False}
        sink = getattr(frame, f"sink_{self.sink}")
        sink(task.out_file, maintain_order=False, **options | self.write)

    def _printed(self) -> pl.Expr:
        if self.printed_zone is None:
            return pl.col(TIMES).dt.to_string(self.printed_time.replace("%z", "+0000"))
        zoned = pl.col(TIMES).dt.replace_time_zone("UTC").dt.convert_time_zone(self.printed_zone)
        return zoned.dt.to_string(self.printed_time)


@dataclass(frozen=True)
class DuckDB:
    reader: str
    """A call that names `{source}`, and may name the orders' `{columns}`."""

    def run(self, task: Task) -> None:
        columns = sql.duckdb_columns(task.columns)
        source = self.reader.format(source=sql.paths(task.inputs), columns=columns)
        with_duckdb.copy(source, task)


@dataclass(frozen=True)
class ChDB:
    """Reads CSV, through the codec that its extension names."""

    def run(self, task: Task) -> None:
        with_chdb.run(task)


@dataclass(frozen=True)
class ADBC:
    """Reads a SQLite table."""

    def run(self, task: Task) -> None:
        with adbc_driver_sqlite.dbapi.connect(str(task.inputs[0])) as db, db.cursor() as cursor:
            frame = with_adbc.select(cursor, SOURCE_TABLE)
            times = pl.col(TIMES).str.to_datetime(INPUT_TIMESTAMP, cache=False)
            frame.with_columns(times).sink_parquet(task.out_file, compression="snappy")


Peer = Polars | DuckDB | ChDB | ADBC
