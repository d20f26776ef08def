"""Headers that are not one row of names: none at all, or two rows."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from nofluke.design.vocabulary import is_row_number, usual_role
from nofluke.table.cells import is_number, parse_cell

Cells = Sequence[str]


def first_value(header: Cells, body: Sequence[Cells]) -> str | None:
    """A cell that shows the supposed header to be a row of data, or None."""
    scored = _scored(header, body)
    corner = header[0]
    if (
        not body
        or usual_role(corner)
        or (is_row_number(corner) and not parse_cell(corner).readings)
    ):
        return None
    if not scored:  # classes, whose first row comes again among others
        others = body if len(header) == 1 else [row for row in body if row != header]
        recurs = all(name in _column(others, place) for place, name in enumerate(header))
        return corner if recurs else None
    cells = [header[place] for place in scored]
    if (
        not any(cells)
        or (not corner and not all(map(is_number, cells)))
        or _numbers_columns(header, cells, body)
    ):
        return None
    values = [cell for cell in cells if parse_cell(cell).readings]
    fractions = [cell for cell in values if is_number(cell) and not cell.isdigit()]
    is_data = len(values) == len(cells) or 2 * len(fractions) > len(cells)
    return next(filter(None, fractions + values)) if is_data else None


def names_without_header(rows: Sequence[Cells]) -> list[str] | None:
    """Labels and then a score need no header. Several scores do, to say whose they are."""
    *labels, scores = (_column(rows, place) for place in range(len(rows[0])))
    if not any(map(is_number, scores)):
        return None
    whole = [score.isdigit() for score in scores if is_number(score)]
    if not labels and scores[0] == "0" and not any(whole[1:]):
        return None  # pandas heads an unnamed column 0
    for column in labels:
        if any(map(is_number, column)) and not _are_ids(column, beside_whole=all(whole)):
            return None
    if labels and all(whole) and all(" " in name and name[-1].isdigit() for name in labels[-1]):
        return None  # "svm 0,91", split at its decimal comma
    return [*(f"column {place}" for place in range(1, len(labels) + 1)), "score"]


def joined_header(upper: Cells, lower: Cells, body: Sequence[Cells]) -> list[str] | None:
    """'GCN ACC' for ACC under GCN. None unless the upper row groups the lower one's names."""
    scored = _scored(lower, body)
    groups = [upper[place] for place in scored] if len(upper) == len(lower) else []
    named = [lower[place] for place in scored if not parse_cell(lower[place]).readings]
    if not any(groups) or len(set(filter(None, groups))) == len(groups) or len(named) < 2:
        return None
    if any(map(is_number, lower)):
        return None
    repeated = {name for name, count in Counter(named).items() if count > 1}
    if not repeated and len(set(groups)) == 1:  # a pivot repeats the score's name
        upper = ["" if place in scored else name for place, name in enumerate(upper)]
    names, group = [], ""
    for place, (above, name) in enumerate(zip(upper, lower, strict=True)):
        # A merged cell has its text in its first column.
        group = (above or group) if name and place in scored else ""
        if name in repeated and not group:
            return None
        above = group if name in repeated else above
        names.append(name if above == name else f"{above} {name}".strip())
    return names


def with_index_names(names: list[str], upper: Cells, below: Sequence[Cells]) -> list[str] | None:
    """pandas fills both rows, and puts the names of its index in a third."""
    scored = _scored(names, below)
    third = below[0]
    if len(third) != len(names) or any(third[place] or not upper[place] for place in scored):
        return None
    return [name if place in scored else third[place] for place, name in enumerate(names)]


def _column(rows: Sequence[Cells], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row)]


def _scored(header: Cells, body: Sequence[Cells]) -> list[int]:
    """The places of the columns whose filled cells are mostly numbers."""
    places = []
    for place in range(len(header)):
        cells = (cell for row in body if place < len(row) and (cell := row[place]))
        sample = [
            cell
            for cell, _ in zip(
                (c for c in map(parse_cell, cells) if not c.is_missing), range(9), strict=False
            )
        ]
        if sample and 2 * sum(bool(cell.readings) for cell in sample) >= len(sample):
            places.append(place)
    return places


def _numbers_columns(header: Cells, cells: list[str], body: Sequence[Cells]) -> bool:
    """Whether these are names such as folds 1, 2, 3, and not the scores that begin a column."""
    if len(cells) < 2 or cells not in ([str(i + n) for i in range(len(cells))] for n in (0, 1)):
        return False
    labels = [header[0], *_column(body, 0)]
    if is_number(header[0]):
        return not _counts_up(labels)
    return not header[0] or labels.count(header[0]) == 1


def _are_ids(column: list[str], *, beside_whole: bool) -> bool:
    return all(map(str.isdigit, column)) and (not beside_whole or _counts_up(column))


def _counts_up(column: list[str]) -> bool:
    return all(map(str.isdecimal, column)) and all(int(a) < int(b) for a, b in pairwise(column))
