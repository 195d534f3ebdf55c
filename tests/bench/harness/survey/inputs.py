"""The race's orders in every shape that the survey reads, each made when it is first asked for."""

import bz2
import lzma
import sqlite3
import zipfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from xml.sax.saxutils import escape

from .. import data, verify

Maker = Callable[["Inputs", Path], None]


class Inputs:
    """A folder of inputs that all hold the same seeded rows."""

    def __init__(self, folder: Path, rows: int, seed: int) -> None:
        schema = data.orders(data.Dice(seed))
        self.folder, self.rows = folder, rows
        self.columns = [column for column, _ in schema]
        self.db = verify.connect()
        values = ", ".join(f"{sql} AS {column.name}" for column, sql in schema)
        self.db.execute(f"CREATE TABLE orders AS SELECT {values} FROM range({rows}) AS rows(i)")
        self.expected = verify.checksums(self.db, "orders", self.columns)

    def path(self, name: str) -> Path:
        path = self.folder / name
        if not path.exists():
            MAKERS[name](self, path)
        return path

    def copy(self, query: str, path: Path, options: str = "FORMAT csv") -> None:
        self.db.execute(f"COPY ({query}) TO '{path}' ({options})")


def _export(options: str = "FORMAT csv", query: str = "FROM orders") -> Maker:
    return lambda inputs, path: inputs.copy(query, path, options)


def _replacing(replacements: str) -> Maker:
    return _export(query=f"SELECT * REPLACE ({replacements}) FROM orders")


def _times(spelling: str) -> Maker:
    return _replacing(", ".join(f"{spelling.format(name)} AS {name}" for name in TIMES))


def _rewritten(change: Callable[[bytes], bytes]) -> Maker:
    def make(inputs: Inputs, path: Path) -> None:
        path.write_bytes(change(inputs.path("plain.csv").read_bytes()))

    return make


def _zipped(inputs: Inputs, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(inputs.path("plain.csv"), "orders.csv")


def _scattered(rows_per_file: int) -> Maker:
    def make(inputs: Inputs, path: Path) -> None:
        path.mkdir()
        flat = path / "flat"
        inputs.copy(f"SELECT * REPLACE ({ONE_LINE}) FROM orders", flat)
        header, *lines = flat.read_bytes().splitlines(keepends=True)
        flat.unlink()
        for start in range(0, len(lines), rows_per_file):
            text = header + b"".join(lines[start : start + rows_per_file])
            (path / f"{start:09}.csv").write_bytes(text)

    return make


def _columns(count: int) -> Maker:
    """Ten numbers for each order, in rows of `count`."""

    def make(inputs: Inputs, path: Path) -> None:
        cells = ", ".join(f"hash(i, {n}) % 1000000 AS c{n}" for n in range(count))
        inputs.copy(f"SELECT {cells} FROM range({inputs.rows * 10 // count}) AS rows(i)", path)

    return make


def _tables(rows_per_table: int) -> Maker:
    """A tenth as many rows as there are orders, in tables of this size."""

    def make(inputs: Inputs, path: Path) -> None:
        rows = [(n, f"row {n}") for n in range(rows_per_table)]
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("BEGIN")
            for n in range(max(1, inputs.rows // 10 // rows_per_table)):
                db.execute(f"CREATE TABLE t{n} (id INTEGER PRIMARY KEY, name TEXT NOT NULL)")
                db.executemany(f"INSERT INTO t{n} VALUES (?, ?)", rows)

    return make


def _workbook(inputs: Inputs, path: Path) -> None:
    """A tenth of the orders, since a sheet ends near a million rows."""

    def cell(value: object) -> str:
        if value is None:
            return "<c/>"
        if isinstance(value, bool):
            return f'<c t="b"><v>{value:d}</v></c>'
        if isinstance(value, int | float):
            return f"<c><v>{value}</v></c>"
        return f'<c t="inlineStr"><is><t>{escape(str(value))}</t></is></c>'

    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    rows = inputs.db.execute(f"FROM orders LIMIT {inputs.rows // 10}").fetchall()
    rows.insert(0, tuple(column.name for column in inputs.columns))
    sheet = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    link = '<Relationships><Relationship Id="r1" Type="{}" Target="{}"/></Relationships>'.format
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("_rels/.rels", link(f"{office}/officeDocument", "xl/workbook.xml"))
        book.writestr("xl/_rels/workbook.xml.rels", link(f"{office}/worksheet", "worksheets/1.xml"))
        sheets = '<sheets><sheet name="Orders" sheetId="1" r:id="r1"/></sheets>'
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="{office}">{sheets}</workbook>')
        book.writestr(
            "xl/worksheets/1.xml", f"<worksheet><sheetData>{sheet}</sheetData></worksheet>"
        )


TIMES = ("ordered_at", "shipped_at")
ONE_LINE = "replace(note, chr(10), ' ') AS note"
NESTED = """SELECT order_id, {'id': customer_id, 'email': email, 'address': {'country': country}}
    AS customer, [{'sku': sku, 'quantity': quantity, 'price': unit_price}] AS lines FROM orders"""
LABELLED = f"""SELECT concat_ws(chr(9), *COLUMNS(*)) FROM (SELECT alias(COLUMNS(*)) || ':' ||
    COLUMNS(*) FROM (SELECT * REPLACE ({ONE_LINE}) FROM orders))"""
RAW = "FORMAT csv, HEADER false, QUOTE '', DELIMITER '|'"

MAKERS: dict[str, Maker] = {
    "plain.csv": _export(),
    "quoted.csv": _export("FORMAT csv, FORCE_QUOTE *"),
    "crlf.csv": _export("FORMAT csv, NEW_LINE '\\r\\n'"),
    "tabs.tsv": _export("FORMAT csv, DELIMITER '\t'"),
    "escaped.csv": _export("FORMAT csv, ESCAPE '\\'"),
    "sjis.csv": _rewritten(lambda text: text.decode().encode("shift_jis")),
    "utf16.csv": _rewritten(lambda text: text.decode().encode("utf-16")),
    "zoned.csv": _times("strftime({} + INTERVAL 9 HOUR, '%Y-%m-%dT%H:%M:%S+09:00')"),
    "months.csv": _times("strftime({}, '%-d %B %Y %H:%M:%S')"),
    "long.csv": _export(
        query="SELECT * REPLACE (repeat(product || ', ', 80) AS note) FROM orders"
        " WHERE order_id % 10 = 0"
    ),
    "sparse.csv": _export(
        query="SELECT CASE WHEN hash(order_id, COLUMNS(*)) % 20 = 0 THEN COLUMNS(*) END FROM orders"
    ),
    "bad.csv": _replacing("if(order_id % 10 = 0, 'n/a', quantity::TEXT) AS quantity"),
    "documents.csv": _export(query=f"SELECT order_id, to_json(customer) AS doc FROM ({NESTED})"),
    "plain.csv.gz": _export("FORMAT csv, COMPRESSION gzip"),
    "plain.csv.zst": _export("FORMAT csv, COMPRESSION zstd"),
    "plain.csv.bz2": _rewritten(bz2.compress),
    "plain.csv.xz": _rewritten(lambda text: lzma.compress(text, preset=0)),
    "plain.zip": _zipped,
    "plain.jsonl": _export("FORMAT json"),
    "array.json": _export("FORMAT json, ARRAY true"),
    "nested.jsonl": _export("FORMAT json", NESTED),
    "plain.ltsv": _export(RAW, LABELLED),
    "plain.parquet": _export("FORMAT parquet"),
    "zstd.parquet": _export("FORMAT parquet, COMPRESSION zstd"),
    "nested.parquet": _export("FORMAT parquet", NESTED),
    "plain.xlsx": _workbook,
    "files-of-500": _scattered(500),
    "files-of-50": _scattered(50),
    "100-columns.csv": _columns(100),
    "1000-columns.csv": _columns(1000),
    "tables-of-1000.sqlite": _tables(1000),
    "tables-of-100.sqlite": _tables(100),
}
