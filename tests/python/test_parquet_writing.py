"""PyArrow and DuckDB read back what bulk writes."""

import base64
import csv
import math
import random
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from sandbox import CONFIG_ERROR, DATA_ERROR, Options, Sandbox, columns, parquet_files

FIRST = datetime.min.replace(tzinfo=UTC)
LAST = datetime.max.replace(tzinfo=UTC)

# For each column: its entry in the job, its type in DuckDB, and its values.
EVERY_TYPE: dict[str, tuple[Options, str, list[Any]]] = {
    "boolean": ({}, "BOOLEAN", [True, False]),
    "long": ({}, "BIGINT", [-(2**63), 2**63 - 1, 0]),
    "double": ({}, "DOUBLE", [0.1, -math.inf, 5e-324]),
    "string": ({}, "VARCHAR", ["a", 'a "b",\nc', "語" * 100]),
    "timestamp": ({}, "TIMESTAMP WITH TIME ZONE", [FIRST, LAST]),
    "json": ({}, "JSON", ['{"a":[1,null]}', '"é"']),
    "date": ({}, "DATE", [date.min, date.max]),
    "binary": ({}, "BLOB", [b"\x00\xff", b"\xff" * 70]),
    "decimal": ({}, "DECIMAL(38,18)", [Decimal("-1.5"), Decimal(10**19)]),
    "small": (
        {"type": "decimal", "precision": 9, "scale": 2},
        "DECIMAL(9,2)",
        [Decimal("9999999.99"), Decimal("-9999999.99")],
    ),
    "medium": (
        {"type": "decimal", "precision": 18},
        "DECIMAL(18,0)",
        [Decimal(10**18 - 1), Decimal(1 - 10**18)],
    ),
}


def spelled(value: Any) -> str:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, datetime):
        return value.isoformat(" ", "microseconds").replace("+", " +")
    return "" if value is None else str(value).replace("inf", "Infinity")


class Writing(Sandbox):
    parser_type = "csv"

    def write(self, table: dict[str, list[Any]]) -> None:
        with (self.input / "a.csv").open("w", newline="", encoding="utf-8") as file:
            rows = zip(*table.values(), strict=True)
            csv.writer(file).writerows(map(spelled, row) for row in rows)

    def query(self, sql: str) -> duckdb.DuckDBPyRelation:
        database = duckdb.connect(config={"autoinstall_known_extensions": False})
        self.addCleanup(database.close)
        database.execute("SET TimeZone = 'UTC'")
        database.read_parquet([str(path) for path in self.written()]).to_view("loaded")
        return database.sql(sql)

    def assert_both_read(self, table: dict[str, list[Any]], **job: Any) -> None:
        self.assertTrue(self.load(**job).to_pydict() == table, "PyArrow")
        by_duckdb = pa.table(self.query("FROM loaded"))
        self.assertTrue(by_duckdb.to_pydict() == table, "DuckDB")

    def test_every_type_in_every_encoding_and_compression(self) -> None:
        entries = [{"name": n, "type": n} | it[0] for n, it in EVERY_TYPE.items()]
        variants: list[Options] = [{}, {"delta_encoding": False}]
        variants += [{"compression": name} for name in ("zstd", "gzip", "none")]
        for rows in (1, 4, 300):
            table = {
                name: ([*values, None] * rows)[:rows] for name, (_, _, values) in EVERY_TYPE.items()
            }
            self.write(table)
            for formatter in variants:
                with self.subTest(rows=rows, **formatter):
                    self.assert_both_read(table, columns=entries, formatter=formatter)
        types = [str(kind) for kind in self.query("FROM loaded").types]
        self.assertEqual(types, [kind for _, kind, _ in EVERY_TYPE.values()])

    def test_columns_that_change_their_encoding_partway(self) -> None:
        dice, rows = random.Random(1), range(50_000)
        table: dict[str, list[Any]] = {
            "long": [dice.randrange(-(2**63), 2**63) if n > 20_000 else 7 for n in rows],
            "date": [date.fromordinal(dice.randint(1, 3_652_059)) for _ in rows],
            "string": [f"{max(n, 20_000):60}" for n in rows],
            "double": [None if n < 20_000 or n % 3 else n % 100 / 8 for n in rows],
        }
        self.write(table)
        self.assert_both_read(table, columns=columns(**{name: name for name in table}))

    def test_statistics_hide_no_row_from_a_query(self) -> None:
        long = "z" * 200
        self.write({"x": [1.0, "NaN"], "zero": [-0.0, -1.0], "s": ["a", long]})
        self.load(columns=columns(x="double", zero="double", s="string"))
        for condition in ("x > 5", "zero >= 0", f"s = '{long}'"):
            found = self.query(f"SELECT count(*) FROM loaded WHERE {condition}")
            self.assertEqual(found.fetchall(), [(1,)], condition)
        zero = pq.read_metadata(self.written()[0]).row_group(0).column(1).statistics
        self.assertEqual((zero.min, zero.max, zero.null_count), (-1.0, 0.0, 0))

    def test_a_file_with_no_rows_has_its_columns(self) -> None:
        self.write({"a": []})
        self.assert_both_read({"a": []}, columns=columns(a="long"))

    def test_nanoseconds_are_kept_or_cut_only_on_request(self) -> None:
        self.write({"at": ["1970-01-01 00:00:01.000000789 +0000"]})
        entry = columns(at="timestamp")
        place = "in/a.csv, line 1, column at"
        self.assert_stops(DATA_ERROR, place, "`timestamp_unit: nanos`", columns=entry)
        for formatter, count in (
            ({"timestamp_unit": "nanos"}, 1_000_000_789),
            ({"exact": False}, 1_000_000),
        ):
            loaded = self.load(dict(formatter), columns=entry)
            self.assertEqual(loaded["at"][0].value, count)

    def test_repeated_names_are_refused(self) -> None:
        self.write({"a": [1], "b": [2]})
        twice = {"columns": columns(a="long") * 2}
        message = self.bulk(twice, parquet_files({}), CONFIG_ERROR)
        self.assertIn('two columns are called "a"', message)

    def test_embulks_output_writes_text_as_embulk_does(self) -> None:
        self.write({"n": [1], "s": ["é"], "at": [datetime(2024, 1, 2, tzinfo=UTC)]})
        parser = {"columns": columns(n="long", s="string", at="timestamp")}
        out: Options = {"type": "parquet", "path_prefix": "out/a"}
        self.bulk(parser, out)
        path = self.output / "a.000.parquet"
        at = b"2024-01-02 00:00:00.000000 +0000"
        expected = [{"n": 1, "s": "é".encode(), "at": at}]
        self.assertEqual(pq.read_table(path).to_pylist(), expected)

        out |= {"addUTF8": True, "compression_codec": "GZIP", "block_size": 1}
        out |= {"default_timezone": "Asia/Tokyo", "default_timestamp_format": "%d %H"}
        self.bulk(parser, out)
        expected = [{"n": 1, "s": "é", "at": "02 09"}]
        self.assertEqual(pq.read_table(path).to_pylist(), expected)
        column = pq.read_metadata(path).row_group(0).column(0)
        self.assertEqual(column.compression, "GZIP")
