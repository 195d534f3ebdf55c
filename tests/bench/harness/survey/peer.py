"""Polars on a trial's work, timed inside this process."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from ..hosted.with_polars import TYPES
from ..stopwatch import fsync_tree
from ..task import INPUT_TIMESTAMP, Column
from .inputs import TIMES

OUTPUT_TIMESTAMP = "%Y-%m-%d %H:%M:%S%.6f +0000"


def run(
    source: Path,
    columns: Sequence[Column],
    out_dir: Path,
    *,
    scan: dict[str, Any] | None = None,
    time_format: str = INPUT_TIMESTAMP,
    sink: str = "parquet",
    write: dict[str, Any] | None = None,
) -> float:
    """Returns the wall seconds, syncing included."""
    start = time.perf_counter()
    if source.suffix == ".parquet":
        frame = pl.scan_parquet(source, credential_provider=None)
    else:
        reader: Any = pl.scan_ndjson if source.suffix == ".jsonl" else pl.scan_csv
        schema = {column.name: TYPES[column.type] for column in columns}
        frame = reader(source, schema=schema, credential_provider=None, **(scan or {}))
        frame = frame.with_columns(pl.col(TIMES).str.to_datetime(time_format, cache=False))
    options: dict[str, Any] = {"compression": "snappy"}
    if sink != "parquet":
        frame = frame.with_columns(pl.col(TIMES).dt.to_string(OUTPUT_TIMESTAMP))
        options = {"check_extension": False}
    getattr(frame, f"sink_{sink}")(
        out_dir / "peer", maintain_order=False, **options | (write or {})
    )
    fsync_tree(str(out_dir))
    return time.perf_counter() - start
