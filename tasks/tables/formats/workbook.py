"""Read one sheet of an Excel or OpenDocument workbook."""

import io
import zipfile
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from bakeoff.tasks.model.messages import InputError, option, quoted, suggest
from bakeoff.tasks.tables.cells.cells import as_text
from bakeoff.tasks.tables.cells.text import tidy
from bakeoff.tasks.tables.formats.grid import Grid, Hints
from bakeoff.tasks.tables.formats.layout import HEAD_ROWS, find_layout, numbered
from bakeoff.tasks.tables.formats.non_data_rows import without_non_data_rows
from bakeoff.tasks.tables.limits import check_shape, check_unpacked
from bakeoff.tasks.tables.source import Source


def read_workbook(source: Source, hints: Hints) -> Grid:
    try:
        if source.data.startswith(b"PK"):
            parts = zipfile.ZipFile(io.BytesIO(source.data)).infolist()
            check_unpacked(source.name, len(source.data), sum(part.file_size for part in parts))
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        sheet = _chosen(source.name, book, hints.sheet)
        check_shape(source.name, sheet.height, sheet.width)
        filled = [(number, row) for number, row in enumerate(sheet.to_python()) if any(c != "" for c in row)]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{source.name} cannot be read as a workbook: it is cut off, damaged, locked or too large "
            f"({error}). Save it again."
        ) from None
    if not filled:
        raise InputError(
            f'{source.name}: sheet "{sheet.name}" is empty. Name another with {option("sheet")}.'
        )
    head = [[tidy(as_text(cell)) for cell in row] for _, row in filled[:HEAD_ROWS]]
    layout = find_layout(head, hints.header)
    body = filled[layout.body :]
    columns = [
        pd.Series([None if row[position] == "" else row[position] for _, row in body], dtype=object)
        for position in range(len(head[0]))
    ]
    notes = (f'Read sheet "{sheet.name}". Name another with {option("sheet")}.',) * (
        len(book.sheet_names) > 1
    )
    grid = Grid(
        numbered(len(columns)) if layout.header is None else head[layout.header],
        columns,
        lambda row: f"row {sheet.start[0] + body[row][0] + 1}",
        (*notes, *layout.notes),
        has_nulls=False,
    )
    return without_non_data_rows(grid)


def _chosen(name: str, book: CalamineWorkbook, wanted: str | None) -> Any:
    if wanted is not None:
        by_name = dict(zip(numbered(len(book.sheet_names)), book.sheet_names, strict=True))
        by_name |= {title.strip().casefold(): title for title in book.sheet_names}
        if wanted.strip().casefold() not in by_name:
            raise InputError(
                f'{name} has no sheet "{wanted}". {suggest(wanted, book.sheet_names)} Set it with '
                f"{option('sheet')}."
            )
        return _sheet(book, by_name[wanted.strip().casefold()])
    sheets = [
        _sheet(book, about.name)
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ] or [_sheet(book, book.sheet_names[0])]
    tables = [sheet for sheet in sheets if sheet.width > 1 and sheet.height > 1] or sheets[:1]
    if any(sheet.width * sheet.height > tables[0].width * tables[0].height for sheet in tables):
        raise InputError(
            f"{name} has tables on sheets {quoted([s.name for s in tables])}. Name one with "
            f"{option('sheet')}."
        )
    return tables[0]


def _sheet(book: CalamineWorkbook, name: str) -> Any:
    return book.get_sheet_by_name(name, load_merged_cells=False)
