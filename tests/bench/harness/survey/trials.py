"""What the survey times. Each trial differs from its baseline in one ordinary way."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import polars as pl

from ..data import Dice, orders
from ..task import INPUT_TIMESTAMP
from .inputs import TIMES
from .peer import ADBC, ChDB, DuckDB, Peer, Polars

Options = dict[str, Any]

RUN = "run job.yml --report report.json"
REGION = "America/New_York"
DATABASES = ("postgresql", "mysql", "sqlite")


@dataclass(frozen=True)
class Trial:
    name: str
    baseline: str | None
    source: str
    """An input file, or a database whose table `orders` is read."""
    read: Options
    """The rest of `in`."""
    out: Options
    filters: list[Options] = field(default_factory=list)
    command: str = RUN
    """The arguments. `{source}` is the input's path."""
    again: bool = False
    """Whether the command has run once already when the clock starts."""
    exact: bool = False
    """Whether the output is Parquet that must equal the orders."""
    peer: Peer | None = None


def columns(time_format: str = INPUT_TIMESTAMP, **changes: Options) -> list[Options]:
    return [
        {"name": column.name, "type": column.type}
        | ({"format": time_format} if column.type == "timestamp" else {})
        | changes.get(column.name, {})
        for column, _ in orders(Dice(0))
    ]


def parser(kind: str, **options: Any) -> Options:
    return {"parser": {"type": kind, **options}}


def csv(**options: Any) -> Options:
    return parser("csv", **{"skip_header_lines": 1, "columns": columns(), **options})


def files(kind: str, encoder: str | None = None, **options: Any) -> Options:
    out = {"type": "file", "path_prefix": "out/part", "file_ext": kind}
    encoders = [{"type": encoder}] if encoder else []
    return out | {"formatter": {"type": kind, **options}, "encoders": encoders}


PARQUET = files("parquet")


def _parsers() -> Iterator[Trial]:
    def same(name: str, source: str, read: Options, peer: Peer | None = None) -> Trial:
        return Trial(name, "read csv", source, read, PARQUET, exact=True, peer=peer)

    def other(name: str, source: str, read: Options, peer: Peer | None = None) -> Trial:
        return Trial(name, "read csv", source, read, PARQUET, peer=peer)

    def duck_csv(options: str) -> DuckDB:
        known = "columns={columns}, header=true, auto_detect=false, quote='\"'"
        return DuckDB(f"read_csv({{source}}, {known}, {options})")

    plain, zoned, months = Polars(), "%Y-%m-%dT%H:%M:%S%:z", "%d %B %Y %H:%M:%S"
    yield Trial("read csv", None, "plain.csv", csv(), PARQUET, exact=True, peer=plain)
    yield same("read all quoted", "quoted.csv", csv(), plain)
    yield same("read CRLF", "crlf.csv", csv(), plain)
    yield same("read tabs", "tabs.tsv", csv(delimiter="\t"), Polars({"separator": "\t"}))
    yield same("read backslash escapes", "escaped.csv", csv(escape="\\"), duck_csv("escape='\\'"))
    yield same("read Shift_JIS", "sjis.csv", csv(charset="Shift_JIS"))
    yield same(
        "read UTF-16",
        "utf16.csv",
        csv(charset="UTF-16"),
        duck_csv("escape='\"', encoding='utf-16'"),
    )
    yield same("read with trimming", "plain.csv", csv(trim_if_not_quoted=True))
    yield same(
        "read with comments",
        "plain.csv",
        csv(comment_line_marker="#"),
        Polars({"comment_prefix": "#"}),
    )
    yield same(
        "read with null_string", "plain.csv", csv(null_string=""), Polars({"null_values": ""})
    )
    yield same("read by header", "plain.csv", csv(match_by="header"), plain)
    yield same("read offsets", "zoned.csv", csv(columns=columns(zoned)), Polars(time_format=zoned))
    yield same(
        "read month names", "months.csv", csv(columns=columns(months)), Polars(time_format=months)
    )
    yield other("read in a region's zone", "plain.csv", csv(default_timezone=REGION))
    money = {"type": "decimal", "precision": 10, "scale": 3}
    yield other(
        "read decimals", "plain.csv", csv(columns=columns(unit_price=money, discount=money))
    )
    yield other("read long text", "long.csv", csv(), plain)
    yield other("read mostly nulls", "sparse.csv", csv(), plain)
    rejecting = f"{RUN} --max-rejects unlimited --rejects rejects.jsonl"
    keeping = duck_csv("escape='\"', store_rejects=true")
    yield Trial(
        "read 10% bad rows", "read csv", "bad.csv", csv(), PARQUET, [], rejecting, peer=keeping
    )

    for codec, source, peer in [
        ("gzip", "plain.csv.gz", plain),
        ("zstd", "plain.csv.zst", plain),
        ("bzip2", "plain.csv.bz2", None),
        ("xz", "plain.csv.xz", ChDB()),
        ("zip", "plain.zip", None),
    ]:
        yield same(f"read {codec}", source, csv() | {"decoders": [{"type": codec}]}, peer)

    nested = [{"name": "order_id", "type": "long"}]
    nested += [{"name": name, "type": "json"} for name in ("customer", "lines")]
    array = DuckDB("read_json({source}, format='array', columns={columns})")
    documents = DuckDB(
        "read_json({source}, columns={{order_id: BIGINT, customer: JSON, lines: JSON}})"
    )
    as_json = DuckDB(
        "(SELECT order_id, to_json(customer), to_json(lines) FROM read_parquet({source}))"
    )
    yield same("read json", "plain.jsonl", parser("json", columns=columns()), plain)
    yield same("read jsonl", "plain.jsonl", parser("jsonl", columns=columns()), plain)
    yield same("read a json array", "array.json", parser("json", columns=columns()), array)
    yield same("read jsonpath", "array.json", parser("jsonpath", columns=columns()), array)
    yield other("read nested json", "nested.jsonl", parser("json", columns=nested), documents)
    yield other("read ltsv", "plain.ltsv", parser("ltsv", columns=columns()))
    yield same("read parquet", "plain.parquet", parser("parquet"), plain)
    yield same("read zstd parquet", "zstd.parquet", parser("parquet"), plain)
    yield other("read nested parquet", "nested.parquet", parser("parquet"), as_json)
    yield other("read excel, a tenth", "plain.xlsx", parser("excel"))


def _formatters() -> Iterator[Trial]:
    def write(name: str, out: Options, peer: Peer | None = None) -> Trial:
        baseline = None if name == "write csv" else "write csv"
        return Trial(name, baseline, "plain.csv", csv(), out, peer=peer)

    def text(**options: Any) -> Polars:
        return Polars(sink="csv", write=options)

    months = "%-d %B %Y %H:%M"
    yield write("write csv", files("csv"), text())
    yield write("write all quoted", files("csv", quote_policy="ALL"), text(quote_style="always"))
    tabs = files("csv", delimiter="\t", quote_policy="NONE")
    yield write("write tabs, unquoted", tabs, text(separator="\t", quote_style="never"))
    yield write("write Shift_JIS", files("csv", charset="Shift_JIS"))
    yield write("write UTF-16", files("csv", charset="UTF-16"))
    yield write(
        "write in a region's zone",
        files("csv", default_timezone=REGION),
        Polars(sink="csv", printed_zone=REGION),
    )
    yield write(
        "write month names",
        files("csv", default_timestamp_format=months),
        Polars(sink="csv", printed_time=months),
    )
    yield write("write jsonl", files("jsonl"), Polars(sink="ndjson"))
    for codec in ("gzip", "zstd"):
        yield write(f"write {codec}", files("csv", codec), text(compression=codec))
    yield write("write bzip2", files("csv", "bzip2"))
    for codec in ("zstd", "gzip"):
        out = files("parquet", compression=codec)
        yield write(f"write {codec} parquet", out, Polars(write={"compression": codec}))
    yield write("write stdout", {"type": "stdout"})
    yield write("write null", {"type": "null"})


def _filters() -> Iterator[Trial]:
    def setting(column: pl.Expr) -> Polars:
        return Polars(step=lambda frame: frame.with_columns(column))

    kept, spelling = "quantity > 1 AND country != 'TW'", "%Y/%m/%d %H:%M"
    times = [{"name": name, "type": "string"} for name in TIMES]
    filters: list[tuple[str, Options, Peer | None]] = [
        (
            "rename",
            {"columns": {"sku": "code"}},
            Polars(step=lambda it: it.rename({"sku": "code"})),
        ),
        ("remove_columns", {"remove": ["note"]}, Polars(step=lambda it: it.drop("note"))),
        (
            "column",
            {"add_columns": [{"name": "shop", "type": "string", "default": "web"}]},
            setting(pl.lit("web").alias("shop")),
        ),
        (
            "typecast",
            {"columns": [{"name": "customer_id", "type": "string"}]},
            setting(pl.col("customer_id").cast(pl.String)),
        ),
        ("row", {"where": kept}, Polars(step=lambda it: it.filter(pl.sql_expr(kept)))),
        (
            "timestamp_format",
            {"default_to_timestamp_format": spelling, "columns": times},
            setting(pl.col(TIMES).dt.to_string(spelling)),
        ),
        (
            "add_time",
            {"to_column": {"name": "loaded"}, "from_value": {"mode": "upload_time"}},
            setting(pl.lit(datetime.now(UTC)).alias("loaded")),
        ),
        ("hash", {"columns": [{"name": "email"}]}, None),
    ]
    for name, options, peer in filters:
        step = [{"type": name, **options}]
        yield Trial(f"filter {name}", "read csv", "plain.csv", csv(), PARQUET, step, peer=peer)
    read = csv(columns=[{"name": "order_id", "type": "long"}, {"name": "doc", "type": "json"}])
    members = [{"name": name, "type": "string"} for name in ("email", "address.country")]
    step = [{"type": "expand_json", "json_column_name": "doc", "expanded_columns": members}]
    yield Trial("read a json column", "read csv", "documents.csv", read, PARQUET)
    yield Trial("filter expand_json", "read a json column", "documents.csv", read, PARQUET, step)


def _databases() -> Iterator[Trial]:
    for database in DATABASES:
        plain, table = f"{database} insert", {"type": database, "table": "loaded"}
        yield Trial(plain, None, "plain.csv", csv(), table | {"mode": "insert"})
        for mode in ("insert_direct", "truncate_insert", "replace", "merge", "merge_direct"):
            out: Options = table | {"mode": mode}
            if "merge" in mode:
                out |= {"merge_keys": ["order_id"], "create_table_constraint": "UNIQUE (order_id)"}
            again = mode != "insert_direct"
            yield Trial(f"{database} {mode}", plain, "plain.csv", csv(), out, again=again)

        whole, cursor = (
            f"{database} table",
            {"incremental": True, "incremental_columns": ["order_id"]},
        )
        orders, nightly = {"table": "orders"}, f"{RUN} -c diff.yml"
        appended = PARQUET | {"if_exists": "append"}
        peer = ADBC() if database == "sqlite" else None  # The race has the servers' peers.
        yield Trial(whole, None, database, orders, PARQUET, exact=True, peer=peer)
        query = {"query": "SELECT * FROM orders"}
        yield Trial(f"{database} query", whole, database, query, PARQUET, exact=True)
        for name, again in [("cursor", False), ("nothing new", True)]:
            read = orders | cursor
            yield Trial(f"{database} {name}", whole, database, read, appended, [], nightly, again)
    for source, target in zip(DATABASES, ("mysql", "postgresql", "postgresql"), strict=True):
        out = {"type": target, "table": "loaded", "mode": "insert"}
        yield Trial(f"{source} to {target}", f"{target} insert", source, {"table": "orders"}, out)


def _commands() -> Iterator[Trial]:
    def command(name: str, arguments: str, again: bool = False) -> Trial:
        out = PARQUET | {"if_exists": "append"}
        return Trial(name, "read csv", "plain.csv", csv(), out, command=arguments, again=again)

    yield command("run -r", f"{RUN} -r state.yml")
    yield command("run -c", f"{RUN} -c diff.yml")
    yield command("run -c, nothing new", f"{RUN} -c diff.yml", again=True)
    yield command("copy", "copy {source} out/part.parquet")
    yield Trial("guess", "read csv", "plain.csv", {}, PARQUET, command="guess job.yml")
    for name in ("preview", "check", "cleanup"):
        yield command(name, f"{name} job.yml")


def _growth() -> Iterator[Trial]:
    few, many, resumable = "files of 500 rows", "files of 50 rows", f"{RUN} -r state.yml"
    yield Trial(few, None, "files-of-500", csv(), PARQUET)
    yield Trial(f"{few}, -r", few, "files-of-500", csv(), PARQUET, command=resumable)
    yield Trial(many, few, "files-of-50", csv(), PARQUET)
    for count, baseline in [(100, None), (1000, "100 columns")]:
        read = csv(columns=[{"name": f"c{n}", "type": "long"} for n in range(count)])
        yield Trial(f"{count} columns", baseline, f"{count}-columns.csv", read, PARQUET)
    tables = {"type": "sqlite", "tables": ["*"]}
    out = {"type": "postgresql", "table": "{table}", "mode": "replace"}
    for rows, baseline in [(1000, None), (100, "tables of 1000 rows")]:
        yield Trial(f"tables of {rows} rows", baseline, f"tables-of-{rows}.sqlite", tables, out)


TRIALS = [*_parsers(), *_formatters(), *_filters(), *_databases(), *_commands(), *_growth()]
