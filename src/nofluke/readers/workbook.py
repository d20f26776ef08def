"""One sheet of a workbook: xlsx, xlsm, xlsb, xls or ods."""

import io
import zipfile
from typing import TYPE_CHECKING

from nofluke.core.errors import NoflukeError, listing
from nofluke.core.limits import UNPACKED_BYTES
from nofluke.core.remedies import option
from nofluke.readers.columns import text_of
from nofluke.readers.content import damaged
from nofluke.readers.formats import File
from nofluke.readers.grid import Row, table_from_grid
from nofluke.table import Table

if TYPE_CHECKING:
    from fastexcel import ExcelReader


def owns(file: File) -> bool:
    return file.content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read(file: File) -> Table:
    import fastexcel

    content, source = file.content, file.source
    try:
        if content.startswith(b"PK"):
            members = zipfile.ZipFile(io.BytesIO(content)).infolist()
            UNPACKED_BYTES.check(sum(member.file_size for member in members), source)
        book = fastexcel.read_excel(content)
        name = _chosen(book, file.sheet, source)
        # Read as text, a number keeps nine decimals; read as a number, text is lost. So, both.
        texts, numbers = (
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars().rows()
            for kind in ("string", "float")
        )
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise damaged(source, "workbook", error) from None
    rows = [
        Row(number, list(map(_cell, *pair)))
        for number, pair in enumerate(zip(texts, numbers, strict=True), start=1)
    ]
    return table_from_grid(rows, f"{source} [{name}]", "row")


def _chosen(book: "ExcelReader", sheet: str | None, source: str) -> str:
    names = book.sheet_names
    if sheet is None:
        found = [n for n in names if _may_hold_scores(book, n)] or names[:1]
        problem = f"has {len(found)} sheets"
    else:
        found = [name for name in names if name.strip().casefold() == str(sheet).strip().casefold()]
        problem = f"has no sheet {sheet!r}"
    if len(found) != 1:
        choices = listing(found or names, most=30, last="or")
        raise NoflukeError(f"{source} {problem}. Pass {option('sheet')} with {choices}.")
    return found[0]


def _may_hold_scores(book: "ExcelReader", name: str) -> bool:
    """Neither an empty sheet nor a column of prose does."""
    cells = book.load_sheet(name, header_row=None, dtypes="float").to_polars()
    return cells.width > 1 or any(column.count() for column in cells)


def _cell(text: str | None, number: float | None) -> str:
    text = (text or "").strip()
    # Only a cell stored as a number is written in this form: 007 and 1.10 were typed as text.
    if number is not None and text == f"{number:.9f}".rstrip("0").rstrip("."):
        return text_of(number) or ""
    return text
