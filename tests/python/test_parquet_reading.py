"""bulk reads what PyArrow and DuckDB write, also in the ways of Spark."""

import struct
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from sandbox import CONFIG_ERROR, DATA_ERROR, Sandbox, columns

MOMENT = datetime(2024, 1, 2, 3, 4, 5, 678000, tzinfo=UTC)
LAST = datetime.max.replace(tzinfo=UTC)
WIDE = "-123456789012345678901234567890123456789012345678901234567890.0123456789"
UUID = "00112233-4455-6677-8899-aabbccddeeff"

# The type that PyArrow writes, a value, and what it loads as.
FROM_PYARROW: list[tuple[pa.DataType, Any, Any]] = [
    (pa.bool_(), True, True),
    (pa.int8(), -128, -128),
    (pa.uint8(), 255, 255),
    (pa.uint32(), 2**32 - 1, 2**32 - 1),
    (pa.int64(), -(2**63), -(2**63)),
    (pa.uint64(), 2**64 - 1, Decimal(2**64 - 1)),
    (pa.float16(), 1.5, 1.5),
    (pa.float32(), 0.1, struct.unpack("f", struct.pack("f", 0.1))[0]),
    (pa.decimal128(5, 2), Decimal("-1.50"), Decimal("-1.50")),
    (pa.decimal128(38, 0), Decimal(1 - 10**38), Decimal(1 - 10**38)),
    (pa.decimal256(70, 10), Decimal(WIDE), WIDE),
    (pa.decimal256(70, 3), Decimal("-0.256"), "-0.256"),
    (pa.date32(), date.min, date.min),
    (pa.time32("ms"), time(1, 2, 3, 40_000), "01:02:03.040"),
    (pa.time64("ns"), 1, "00:00:00.000000001"),
    (pa.timestamp("ms", "Asia/Tokyo"), MOMENT, MOMENT),
    (pa.timestamp("us"), LAST, LAST),
    (pa.timestamp("ns"), MOMENT, MOMENT),
    (pa.large_string(), "語", "語"),
    (pa.dictionary(pa.int8(), pa.string()), "a", "a"),
    (pa.binary(), b"\xff", b"\xff"),
    (pa.binary(2), b"\x00\x01", b"\x00\x01"),
    (pa.null(), None, None),
    (pa.list_(pa.list_(pa.int32())), [[1, None], None, []], "[[1,null],null,[]]"),
    (pa.map_(pa.int32(), pa.string()), [(1, '"'), (2, None)], r'{"1":"\"","2":null}'),
    (
        pa.struct({"on": pa.date32(), "tags": pa.list_(pa.struct({"x": pa.uint64()}))}),
        {"on": date(2024, 1, 2), "tags": [{"x": 2**64 - 1}, None]},
        '{"on":"2024-01-02","tags":[{"x":18446744073709551615},null]}',
    ),
]

# An expression in DuckDB, and what it loads as.
FROM_DUCKDB: list[tuple[str, Any]] = [
    (f"'{UUID}'::UUID", UUID),
    ("INTERVAL '14 months 3 days 4.005 seconds'", "P14M3DT4.005S"),
    ("'b'::ENUM('a', 'b')", "b"),
    ("""'{ "a": 1 }'::JSON""", '{"a":1}'),
    ("12.34::DECIMAL(4, 2)", Decimal("12.34")),
    ("-12.34::DECIMAL(18, 2)", Decimal("-12.34")),
    ("TIME '24:00:00'", "24:00:00"),
    ("TIMESTAMPTZ '2024-01-02 12:04:05.678+09'", MOMENT),
    (f"MAP {{'k': ['{UUID}'::UUID]}}", f'{{"k":["{UUID}"]}}'),
]


class Reading(Sandbox):
    parser_type = "parquet"

    def write(self, table: dict[str, Any], name: str = "a", **options: Any) -> None:
        pq.write_table(pa.table(table), self.input / f"{name}.parquet", **options)

    def write_by_duckdb(self, query: str, options: str = "") -> None:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
            path = self.input / "a.parquet"
            database.execute(f"COPY ({query}) TO '{path}' (FORMAT parquet{options})")

    def test_the_types_of_pyarrow(self) -> None:
        cases = list(enumerate(FROM_PYARROW))
        table = {str(n): pa.array([it[1], None], it[0]) for n, it in cases}
        for options in (
            {},
            {"data_page_version": "2.0", "use_dictionary": False},
            {"store_decimal_as_integer": True, "use_compliant_nested_type": False},
        ):
            with self.subTest(options):
                self.write(table, "a", **options)
                self.assert_loads({str(n): [it[2], None] for n, it in cases})

    def test_the_types_of_duckdb(self) -> None:
        cases = list(enumerate(FROM_DUCKDB))
        select = ", ".join(f'{sql} AS "{n}"' for n, (sql, _) in cases)
        for version in ("V1", "V2"):
            query = f"SELECT {select} FROM range(3)"
            self.write_by_duckdb(query, f", PARQUET_VERSION {version}")
            self.assert_loads({str(n): [value] * 3 for n, (_, value) in cases})

    def test_every_compression(self) -> None:
        for codec in ("none", "snappy", "gzip", "zstd", "lz4", "brotli"):
            with self.subTest(codec):
                self.write({"n": range(100)}, compression=codec)
                self.assert_loads({"n": list(range(100))})

    def test_int96_keeps_far_years_and_nanoseconds(self) -> None:
        far = [datetime.min.replace(tzinfo=UTC), None, LAST]
        for use_dictionary in (True, False):
            self.write({"at": far}, flavor="spark", use_dictionary=use_dictionary)
            self.assert_loads({"at": far})
        self.write({"at": pa.array([-1], pa.timestamp("ns"))}, flavor="spark")
        expected = {"at": ["1969-12-31 23:59:59.999999999 +0000"]}
        self.assert_loads(expected, columns=columns(at="string"))

    def test_only_zoneless_timestamps_move_to_the_zone(self) -> None:
        self.write({"wall": [MOMENT.replace(hour=12, tzinfo=None)], "utc": [MOMENT]})
        expected = {"wall": [MOMENT], "utc": [MOMENT]}
        self.assert_loads(expected, default_timezone="Asia/Tokyo")

    def test_columns_are_chosen_by_name_and_converted(self) -> None:
        self.write({"a": [1], "b": [b"02/01/2024"], "c": ["2.5"], "d": [[1]]})
        entries = [
            {"name": "c", "type": "double"},
            {"name": "b", "type": "date", "format": "%d/%m/%Y"},
            {"name": "a"},
        ]
        expected: dict[str, Any] = {"c": [2.5], "b": [date(2024, 1, 2)], "a": [1]}
        self.assert_loads(expected, columns=entries)
        self.assert_stops(CONFIG_ERROR, 'column "a"', columns=columns(a="binary"))

    def test_a_bad_value_is_named_by_row_or_skipped(self) -> None:
        self.write_by_duckdb(
            "SELECT n, [DATE '2024-01-02', if(n = 2500, 'infinity', NULL)::DATE] AS days"
            " FROM range(3000) AS rows(n)",
            ", ROW_GROUP_SIZE 2048",
        )
        place = "in/a.parquet, row 2501, column days"
        self.assert_stops(DATA_ERROR, place, "outside the years")
        kept = self.load(stop_on_invalid_record=False)["n"].to_pylist()
        self.assertEqual(kept, [n for n in range(3000) if n != 2500])

    def test_text_that_is_not_utf8_can_be_read_as_bytes(self) -> None:
        self.write({"s": pa.array([b"a", b"\xff"]).view(pa.string())})
        self.assert_stops(DATA_ERROR, "row 2, column s", "`type: binary`")
        self.assert_loads({"s": [b"a", b"\xff"]}, columns=columns(s="binary"))

    def test_later_files_are_matched_by_name(self) -> None:
        self.write({"x": [1.5], "late": [None]}, "a")
        self.write({"late": [7], "x": pa.array([2], pa.int8())}, "b")
        self.assert_loads({"x": [1.5, 2.0], "late": [None, 7]})

        self.write({"x": [3.0]}, "c")
        self.assert_stops(DATA_ERROR, 'in/c.parquet: there is no column "late"')
        expected: dict[str, Any] = {"x": [1.5, 2.0, 3.0], "late": [None, 7, None]}
        self.assert_loads(expected, allow_optional_columns=True)
        only_absent = {"columns": [{"name": "late"}], "allow_optional_columns": True}
        self.assert_loads({"late": [None, 7, None]}, **only_absent)

        self.write({"x": [3.0], "late": [8], "new": [0]}, "c")
        self.assert_stops(DATA_ERROR, 'in/c.parquet: column "new"', "`columns`")
        self.write({"x": ["007"], "late": [8]}, "c")
        self.assert_stops(DATA_ERROR, 'in/c.parquet: column "x" is a string', "`type`")

    def test_a_huge_row_group_arrives_whole_and_in_order(self) -> None:
        rows = range(60_000)
        table = {"n": list(rows), "text": [f"{n:800}" for n in rows]}
        self.write(table | {"list": [[n] for n in rows]}, compression="none")
        self.assertEqual(pq.read_metadata(self.input / "a.parquet").num_row_groups, 1)
        expected = table | {"list": [f"[{n}]" for n in rows]}
        self.assertTrue(self.load().to_pydict() == expected)

    def test_a_damaged_file_is_a_data_error(self) -> None:
        plain = {"compression": "none", "use_dictionary": False}
        self.write({"s": ["abc", "middle", "xyz"]}, "a", write_page_checksum=True, **plain)
        path = self.input / "a.parquet"
        whole = path.read_bytes()
        for damaged in (
            b"",
            whole[:-1],
            whole[20:],
            whole.replace(b"middle", b"muddle"),
        ):
            path.write_bytes(damaged)
            self.assert_stops(DATA_ERROR, "in/a.parquet: ")
