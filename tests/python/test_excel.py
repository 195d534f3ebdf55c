"""bulk reads workbooks as people keep them."""

import json
import random
import zipfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import workbooks
from sandbox import CONFIG_ERROR, DATA_ERROR, Sandbox, columns
from workbooks import Rows

MOMENT = datetime(2024, 1, 2, 3, 4, 5)
TABLE: Rows = [["id", "name"], [1, "a"], [2, "b"]]
LOADED: dict[str, list[Any]] = {"id": [1, 2], "name": ["a", "b"]}


class Excel(Sandbox):
    parser_type = "excel"

    def write(self, rows: Rows, name: str = "a.xlsx", **options: Any) -> None:
        workbooks.xlsx(self.input / name, {"S": rows}, **options)

    def assert_reads(self, kind: str, cells: dict[Any, Any], **options: Any) -> None:
        """Checks what each cell gives in a column of one type."""
        self.write([[cell] for cell in cells])
        entry = {"name": "x", "type": kind} | options
        self.assert_loads({"x": list(cells.values())}, columns=[entry], skip_header_lines=0)

    def assert_refuses(self, kind: str, cell: Any, reason: str) -> None:
        self.write([[], [cell]])
        place = 'in/a.xlsx, sheet "S", row 2, column x'
        self.assert_stops(DATA_ERROR, place, reason, columns=columns(x=kind))

    def test_every_kind_of_workbook_in_both_date_systems(self) -> None:
        rows: Rows = [
            ["n", "x", "text", "flag", "day", "at", "time", "mixed"],
            [1, 0.1, "語 ", True, date(2024, 1, 2), MOMENT, time(3, 4, 5), 12345678],
            [],
            [-2, 3, None, False, date(1999, 12, 31), date(2024, 1, 2), None, "007"],
        ]
        midnight = datetime(2024, 1, 2, tzinfo=UTC)
        expected: dict[str, list[Any]] = {
            "n": [1, -2],
            "x": [0.1, 3.0],
            "text": ["語 ", None],
            "flag": [True, False],
            "day": [date(2024, 1, 2), date(1999, 12, 31)],
            "at": [MOMENT.replace(tzinfo=UTC), midnight],
            "time": ["03:04:05", None],
            "mixed": ["12345678", "007"],
        }
        for write in workbooks.KINDS:
            for is_1904 in (False, True):
                with self.subTest(write.__name__, is_1904=is_1904):
                    write(self.input / "book", {"Empty": [], "S": rows}, is_1904)
                    self.assert_loads(expected)

    def test_titles_gaps_and_another_order_give_the_same_rows(self) -> None:
        layouts: list[Rows] = [
            [["Orders"], [], *TABLE],
            [[], TABLE[0], [], TABLE[1], [" ", ""], TABLE[2]],
            [[None, *row] for row in TABLE],
        ]
        entries = columns(id="long", name="string")
        for rows in layouts:
            self.write(rows)
            self.assert_loads(LOADED)
            self.assert_loads(LOADED, columns=entries)
            self.assert_loads(LOADED, columns=entries, skip_header_lines=1)
        self.write([[" Name", "note", "ID"], ["a", "x", 1], ["b", "y", 2]])
        self.assert_loads(LOADED, columns=entries, skip_header_lines=1)

    def test_a_header_in_other_words_leaves_columns_in_order(self) -> None:
        entries = {"columns": columns(id="long", name="string"), "skip_header_lines": 1}
        self.write([["番号", "名前"], *TABLE[1:]])
        self.assert_loads(LOADED, **entries)
        self.write([["no.", "code", "name"], [1, "x", "a"]])
        self.assert_stops(DATA_ERROR, '"name" in column C', "`cell_column`", **entries)

    def test_a_header_that_lacks_a_column_does_not_load_as_data(self) -> None:
        self.write([["a", "c"], ["x", "z"]])
        entries = columns(a="string", b="string", c="string")
        self.assert_stops(DATA_ERROR, "row 1", 'no column "b"', columns=entries)

    def test_text_may_stand_for_null(self) -> None:
        self.write([["n"], ["n/a"], [1]])
        self.assert_loads({"n": [None, 1]}, columns=columns(n="long"), null_string="n/a")

    def test_a_doubtful_header_is_not_guessed(self) -> None:
        self.write([["item", 2023, None, "Item"], ["a", 1, 2, 3]])
        self.assert_stops(CONFIG_ERROR, "row 1", "`skip_header_lines`")
        expected: dict[str, Any] = {"item": ["a"], "2023": [1], "C": [2], "Item_2": [3]}
        self.assert_loads(expected, skip_header_lines=1)

    def test_export_details_are_not_the_header(self) -> None:
        details: Rows = [["Report", "Sales"], ["Rows", 1]]
        table: Rows = [["item", "n", "m"], ["a", 1, 2]]
        self.write([*details, [], *table])
        self.assert_loads({"item": ["a"], "n": [1], "m": [2]})
        self.write([*details, *table])
        self.assert_stops(CONFIG_ERROR, "row 1", "`skip_header_lines`")

    def test_a_sheet_without_a_header_has_lettered_columns(self) -> None:
        self.write([[None, 1, "a"], [None, 2, "b"]])
        expected: dict[str, Any] = {"A": [None, None], "B": [1, 2], "C": ["a", "b"]}
        self.assert_loads(expected, skip_header_lines=0)
        self.guess(skip_header_lines=0)
        self.assertEqual(self.guessed(), expected)

    def test_guess_asks_about_totals_and_footnotes(self) -> None:
        endings: list[tuple[Rows, list[str]]] = [
            ([["Total", 3]], ["Total"]),
            ([[], ["Source: us"], ["In May"]], ["Source: us", "In May"]),
        ]
        for ending, labels in endings:
            self.write([["item", "n"], ["Totally", 1], ["b", 2], *ending])
            self.assertIn(json.dumps(labels), self.guess(CONFIG_ERROR))
            self.guess(skip_rows_labeled=labels)
            self.assertEqual(self.guessed(), {"item": ["Totally", "b"], "n": [1, 2]})
            self.guess(skip_rows_labeled=[])
            self.assertEqual(self.guessed()["item"][2:], labels)

    def test_guess_asks_about_a_header_that_comes_again(self) -> None:
        self.write([*TABLE[:2], TABLE[0], TABLE[2]])
        self.assertIn("row 3 may be the header again", self.guess(CONFIG_ERROR))
        self.guess(skip_rows_labeled=["id"])
        self.assertEqual(self.guessed(), LOADED)

    def test_guess_finds_a_mark_for_null_and_doubts_a_header_of_text(self) -> None:
        self.write([["item", "n"], ["a", "N/A"], ["b", 2], ["c", None]])
        self.guess()
        self.assertEqual(self.guessed(), {"item": ["a", "b", "c"], "n": [None, 2, None]})
        self.write([["a", "x"], ["b", "y"]])
        self.assertIn("row 1 is taken as the header", self.guess())

    def test_a_long_identifier_is_not_rounded_to_a_double(self) -> None:
        self.write([["id"], [1234567890123450000], [5]])
        self.assert_loads({"id": [1234567890123450000, 5]})
        self.write([["id"], [1234567890123456789], [5]])
        self.assert_stops(DATA_ERROR, "row 2", "holds 15 digits")

    def test_several_filled_sheets_need_a_choice(self) -> None:
        later: Rows = [["name", "id"], ["c", 3]]
        sheets = {"Jan": TABLE, "Blank": [], "Jun": later, "Notes": [["n"], ["x"]]}
        workbooks.xlsx(self.input / "a.xlsx", sheets)
        self.assert_stops(CONFIG_ERROR, '"Jan", "Jun", "Notes"', "`sheet`")
        self.assert_loads(LOADED, sheet="jan")
        self.assert_loads({"id": [1, 2, 3], "name": ["a", "b", "c"]}, sheet="J?n")
        self.assert_stops(CONFIG_ERROR, 'no sheet "Feb"', sheets=["Feb", "Jan"])
        self.assert_loads(LOADED, sheets=["Feb", "Jan"], ignore_sheet_not_found=True)
        self.assert_stops(DATA_ERROR, 'sheet "Notes"', 'no column "id"', sheet="*")

    def test_cells_convert_exactly(self) -> None:
        self.assert_reads("long", {" 42": 42, 2.9999999999999996: 3, True: 1})
        self.assert_reads("boolean", {"Yes": True, 0: False})
        self.assert_reads("decimal", {4.35 * 100: Decimal(435), "1.5": Decimal("1.5")})
        self.assert_reads("double", {1.234: 1.234, "1.234": 1234}, thousands_separator=".")
        self.assert_reads("string", {7: "00007"}, numeric_format="%05.0f")
        self.assert_reads(
            "string",
            {
                MOMENT: "2024-01-02 03:04:05",
                timedelta(hours=30): "30:00:00",
                1.5: "1.5",
            },
        )
        day = date(2024, 1, 2)
        days = dict.fromkeys([day, 45293, 20240102, "20240102"], day)
        self.assert_reads("date", days, format="%Y%m%d")
        in_tokyo = {MOMENT + timedelta(hours=9): MOMENT.replace(tzinfo=UTC)}
        self.assert_reads("timestamp", in_tokyo, timezone="Asia/Tokyo", format="%Y")

    def test_cells_that_do_not_convert_are_bad_values(self) -> None:
        self.assert_refuses("long", 1.9, '"1.9"')
        self.assert_refuses("boolean", "maybe", '"maybe"')
        self.assert_refuses("string", 1234567890123456789, "holds 15 digits")
        self.assert_refuses("date", MOMENT, "has a time of day")
        self.assert_refuses("date", 60, "not a date")
        self.assert_refuses("string", "#DIV/0!", "`on_cell_error: constant`")
        self.assert_refuses("long", "=1+1", "no saved result")

    def test_a_job_may_say_what_stands_in_for_a_bad_cell(self) -> None:
        self.assert_reads("long", {"#N/A": None}, on_cell_error="constant")
        self.assert_reads("long", {"#N/A": 42}, on_cell_error="error_code")
        self.assert_reads("long", {"=1+1": 0}, on_evaluate_error="constant.0")
        self.assert_reads("long", {"x": -1, 5: 5}, on_convert_error="constant.-1")

    def test_a_merged_label_repeats_and_a_merged_amount_needs_a_choice(self) -> None:
        rows: Rows = [["who", "sum", "n"], ["a", 10, 1], [None, None, 2], [None, 5, 3]]
        self.write(rows, merged=["A2:A3", "B2:B3"])
        self.assert_stops(DATA_ERROR, "row 3, column sum", "`search_merged_cell")
        for choice, who, amount in (("hash_search", "a", 10), (False, None, None)):
            self.assert_loads(
                {"who": ["a", who, None], "sum": [10, amount, 5], "n": [1, 2, 3]},
                search_merged_cell=choice,
            )

    def test_the_columns_of_a_poi_excel_job(self) -> None:
        one: Rows = [[None, "title"], ["a", "b", "c", "d"]]
        two: Rows = [["x"], ["y"], ["e", "f", "g", "h"]]
        workbooks.xls(self.input / "a.xls", {"One": one, "Two": two})
        entries: dict[str, tuple[dict[str, Any], list[Any]]] = {
            "sheet": ({"value": "sheet_name"}, ["One", "Two"]),
            "row": ({"value": "row_number", "type": "long"}, [2, 3]),
            "third": ({"cell_column": "C"}, ["c", "g"]),
            "next": ({}, ["d", "h"]),
            "number": ({"value": "column_number", "type": "long"}, [4, 4]),
            "before": ({"cell_column": "-third"}, ["b", "f"]),
            "moved": ({"cell_column": 1}, ["a", "h"]),
            "title": ({"cell_address": "One!B1"}, ["title", "title"]),
            "fixed": ({"value": "constant.a.b"}, ["a.b", "a.b"]),
        }
        own = {"skip_header_lines": 2, "columns": {"moved": {"cell_column": "+2"}}}
        self.assert_loads(
            {name: values for name, (_, values) in entries.items()},
            type="poi_excel",
            sheets=["One", "Two"],
            skip_header_lines=1,
            sheet_options={"Two": own},
            columns=[{"name": n, "type": "string"} | it[0] for n, it in entries.items()],
        )

    def test_a_long_sheet_arrives_whole_and_loses_no_late_column(self) -> None:
        rows: Rows = [["n"], *([n] for n in range(12_000))]
        self.write(rows)
        self.assertTrue(self.load()["n"].to_pylist() == list(range(12_000)))
        self.write([*rows, [0, "late"]])
        self.assert_stops(DATA_ERROR, "row 12002", "column B is filled")

    def test_a_damaged_workbook_is_a_data_error(self) -> None:
        path, dice = self.input / "book", random.Random(1)
        for write in workbooks.KINDS:
            write(path, {"S": TABLE}, False)
            whole = path.read_bytes()
            for size in (0, 4, *dice.sample(range(len(whole) // 2), 5)):
                path.write_bytes(whole[:size])
                self.assert_stops(DATA_ERROR, "in/book: the workbook cannot be read")
        path.write_text("id,name\n")
        self.assert_stops(DATA_ERROR, "in/book", "not xlsx")

    def test_a_changed_byte_fails_the_checksum(self) -> None:
        path = self.input / "a.xlsx"
        self.write([["n", "m"], [12345, None]], merged=["B2:B3"])
        with zipfile.ZipFile(path) as packed:
            parts = {name: packed.read(name) for name in packed.namelist()}
        with zipfile.ZipFile(path, "w") as stored:
            for name, part in parts.items():
                stored.writestr(name, part)
        path.write_bytes(path.read_bytes().replace(b">12345<", b">12945<"))
        self.assert_stops(DATA_ERROR, "in/a.xlsx: the workbook cannot be read")

    def test_a_text_that_unpacks_past_the_limit_is_refused(self) -> None:
        path = self.input / "a.xlsx"
        self.write([["n"], ["long"]])
        with zipfile.ZipFile(path) as packed:
            parts = {name: packed.read(name) for name in packed.namelist()}
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
            for name, part in parts.items():
                packed.writestr(name, part.replace(b">long<", b">" + b"x" * (65 << 20) + b"<"))
        self.assert_stops(DATA_ERROR, "in/a.xlsx", "more than 64 MiB")
