"""Writes rows as a workbook of each kind."""

import struct
import zipfile
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

import openpyxl
import xlwt
from odf import opendocument, table, text
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, to_excel

Rows = Sequence[Sequence[Any]]
Sheets = dict[str, Rows]


def xlsx(path: Path, sheets: Sheets, is_1904: bool = False, merged: Sequence[str] = ()) -> None:
    book = openpyxl.Workbook()
    book.remove(book.active)
    if is_1904:
        book.epoch = CALENDAR_MAC_1904
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(path)


def xls(path: Path, sheets: Sheets, is_1904: bool = False) -> None:
    book = xlwt.Workbook()
    book.dates_1904 = is_1904
    plain, dated = xlwt.easyxf(), xlwt.easyxf(num_format_str="yyyy-mm-dd hh:mm")
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for y, row in enumerate(rows):
            for x, value in enumerate(row):
                is_time = isinstance(value, date | time)
                sheet.write(y, x, value, dated if is_time else plain)
    book.save(path)


def ods(path: Path, sheets: Sheets, is_1904: bool = False) -> None:
    """Its dates are text, so `is_1904` changes nothing."""
    book = opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        sheet = table.Table(name=name)
        book.spreadsheet.addElement(sheet)
        for row in rows:
            cells = table.TableRow()
            sheet.addElement(cells)
            for value in row or [None]:
                cells.addElement(_ods_cell(value))
    with path.open("wb") as file:
        book.write(file)


def _ods_cell(value: Any) -> Any:
    match value:
        case None:
            return table.TableCell()
        case bool():
            return table.TableCell(valuetype="boolean", booleanvalue=value)
        case int() | float():
            return table.TableCell(valuetype="float", value=value)
        case date():
            return table.TableCell(valuetype="date", datevalue=value.isoformat())
        case time():
            return table.TableCell(valuetype="time", timevalue=f"{value:PT%HH%MM%SS}")
    cell = table.TableCell(valuetype="string")
    cell.addElement(text.P(text=value))
    return cell


def xlsb(path: Path, sheets: Sheets, is_1904: bool = False) -> None:
    """No library writes these, so this is the fewest records that hold the cells."""
    book, links = _record(153, struct.pack("<III", is_1904, 0, 0)), ""
    with zipfile.ZipFile(path, "w") as parts:
        for number, (name, rows) in enumerate(sheets.items(), 1):
            part = f"worksheets/sheet{number}.bin"
            links += f'<Relationship Id="r{number}" Target="{part}"/>'
            ids = struct.pack("<II", 0, number) + _wide(f"r{number}")
            book += _record(156, ids + _wide(name))
            cells = _record(129) + _record(148, bytes(16)) + _record(145)
            for y, row in enumerate(rows):
                cells += _record(0, struct.pack("<I13x", y))
                cells += b"".join(_xlsb_cell(*it, is_1904) for it in enumerate(row))
            parts.writestr(f"xl/{part}", cells + _record(146) + _record(130))
        parts.writestr("xl/workbook.bin", book + _record(144) + _record(132))
        links = f"<Relationships>{links}</Relationships>"
        parts.writestr("xl/_rels/workbook.bin.rels", links)
        styles = [_record(47, struct.pack("<HH12x", 0, code)) for code in (0, 22)]
        count = _record(617, struct.pack("<I", len(styles)))
        parts.writestr("xl/styles.bin", count + b"".join(styles))


def _xlsb_cell(x: int, value: Any, is_1904: bool) -> bytes:
    match value:
        case None:
            return b""
        case bool():
            return _record(4, struct.pack("<II?", x, 0, value))
        case int() | float():
            return _record(5, struct.pack("<IId", x, 0, value))
        case date() | datetime() | time() | timedelta():
            epoch = CALENDAR_MAC_1904 if is_1904 else CALENDAR_WINDOWS_1900
            return _record(5, struct.pack("<IId", x, 1, to_excel(value, epoch)))
    return _record(6, struct.pack("<II", x, 0) + _wide(value))


def _record(kind: int, body: bytes = b"") -> bytes:
    def varint(n: int) -> bytes:
        return bytes([n] if n < 0x80 else [n & 0x7F | 0x80, n >> 7])

    return varint(kind) + varint(len(body)) + body


def _wide(value: str) -> bytes:
    units = value.encode("utf-16-le")
    return struct.pack("<I", len(units) // 2) + units


KINDS: list[Callable[[Path, Sheets, bool], None]] = [xlsx, xls, ods, xlsb]
