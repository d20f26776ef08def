"""Headers that are not one row of names: none at all, or two rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise

from nofluke.columns.vocabulary import is_row_number, usual_role
from nofluke.table.cells import is_number, parse_cell

Cells = Sequence[str]

_SAMPLE = 100  # rows
_SHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")  # #DIV/0!


def first_value(header: Cells, body: Sequence[Cells]) -> str | None:
    """A cell that shows the supposed header to be a row of data, or None."""
    corner = header[0]
    if not body or usual_role(corner) or (is_row_number(corner) and not _is_value(corner)):
        return None
    if any(map(_SHEET_ERROR.fullmatch, header)) or _recurs(header, body):
        return corner or max(header)
    if not any(map(_is_value, filter(None, header))):
        return None
    cells = [header[place] for place in _scored(header, body)]
    if not any(cells) or _numbers_columns(header, cells, body):
        return None
    fractions = [cell for cell in cells if is_number(cell) and not cell.isdigit()]
    if all(map(_is_value if corner else is_number, cells)) or 2 * len(fractions) > len(cells):
        return next(filter(None, fractions + cells))
    return None


def names_without_header(rows: Sequence[Cells]) -> list[str] | None:
    """Labels and then a score need no header. Several scores do, to say whose they are."""
    *labels, scores = (_column(rows, place) for place in range(len(rows[0])))
    whole = [score.lstrip("-").isdigit() for score in scores if is_number(score)]
    if not whole or any(re.fullmatch(r"\d+ [\d. ]+", score) for score in scores):
        return None  # 100 200 may be one number or two
    is_name = re.fullmatch(r"(19|20)\d\d", scores[0]) or (not labels and scores[0] == "0")
    if is_name and not any(whole[1:]):
        return None  # a year, or the 0 with which pandas heads an unnamed column
    if labels and all(whole) and all(re.search(r"\s-?\d+$", name) for name in labels[-1]):
        return None  # "svm 0,91", split at its decimal comma
    if len(labels) == 1 and set(labels[0]) == {"0", "1"} and len(scores) > 10:
        return None  # as likely a class and its probability
    for column in labels:
        are_ids = _counts_up(column) if all(whole) else all(map(str.isdigit, column))
        if any(map(is_number, column)) and not are_ids:
            return None
    return [*(f"column {place}" for place in range(1, len(labels) + 1)), "score"]


def joined_header(upper: Cells, lower: Cells, body: Sequence[Cells]) -> list[str] | None:
    """'GCN ACC' for ACC under GCN. None unless the upper row groups the lower one's names."""
    if len(upper) > len(lower) or any(map(is_number, lower)):
        return None
    upper = [*upper, *[""] * (len(lower) - len(upper))]
    scored = _scored(lower, body)
    groups = [upper[place] for place in scored]
    named = [lower[place] for place in scored if not _is_value(lower[place])]
    if not any(groups) or len(set(filter(None, groups))) == len(groups) or len(named) < 2:
        return None
    repeated = {name for name, count in Counter(named).items() if count > 1}
    is_pivot = not repeated and len(set(groups)) == 1  # it repeats the score's name
    names, group = [], ""
    for place, (above, name) in enumerate(zip(upper, lower, strict=True)):
        # A merged cell has its text in its first column.
        group = (above or group) if name and place in scored else ""
        if name in repeated and not group:
            return None
        if place not in scored or place == 0:
            names.append(_label_header(above, name))
        elif is_pivot or above == name:
            names.append(name)
        else:
            names.append(f"{group if name in repeated else above} {name}".strip())
    return names


def with_index_names(names: list[str], upper: Cells, below: Sequence[Cells]) -> list[str] | None:
    """pandas puts the names of its index in a third row, which has no scores."""
    third, levels = below[0], next((p for p, name in enumerate(upper) if p and name), 1)
    if len(third) != len(names) or any(third[p] for p in _scored(names, below) if p >= levels):
        return None
    if not ((all(upper[levels:]) and all(third[1:levels])) or usual_role(third[0])):
        return None
    return [own or name for own, name in zip(third, names, strict=True)]


def _label_header(above: str, name: str) -> str:
    if not (above and name) or above == name:
        return above or name
    # In pandas the two cells say what the two rows hold, and nothing of this column.
    names = (f"{above} {name}", name)
    return next((each for each in names if usual_role(each) not in (None, "model")), "")


def _is_value(cell: str) -> bool:
    return bool(parse_cell(cell).readings)


def _column(rows: Sequence[Cells], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row)]


def _scored(header: Cells, body: Sequence[Cells]) -> list[int]:
    """The places of the columns whose filled cells are mostly numbers."""
    places = []
    for place in range(len(header)):
        cells = map(parse_cell, _column(body, place))
        sample = list(islice((cell for cell in cells if not cell.is_missing), 9))
        if sample and 2 * sum(bool(cell.readings) for cell in sample) >= len(sample):
            places.append(place)
    return places


def _recurs(header: Cells, body: Sequence[Cells]) -> bool:
    """Whether every label comes again in its column, but for its number: svm, cat or q1."""
    if header[0] and _unnumbered(header[0]) not in map(_unnumbered, _column(body, 0)):
        return False
    scored = _scored(header, body[:_SAMPLE])
    labels = [place for place, name in enumerate(header) if name and place not in scored]
    if scored:  # a repeated header, or its second row, has no scores
        body = [row for row in body[:_SAMPLE] if any(map(is_number, row))]
    elif len(header) > 1:
        body = [row for row in body if row != header]
    return bool(labels) and all(
        _unnumbered(header[place]) in map(_unnumbered, _column(body, place)) for place in labels
    )


def _unnumbered(name: str) -> str:
    return re.sub(r"\d+", "0", name)


def _numbers_columns(header: Cells, cells: list[str], body: Sequence[Cells]) -> bool:
    """Whether these are names such as folds 1, 2, 3, and not the scores that begin a column."""
    if len(cells) < 2 or cells not in ([str(i + n) for i in range(len(cells))] for n in (0, 1)):
        return False
    labels = [header[0], *_column(body, 0)]
    # Above whole numbers, 0 and 1 may as well be an item and its score.
    return not all(map(str.isdigit, labels)) or (len(cells) > 2 and not _counts_up(labels))


def _counts_up(column: list[str]) -> bool:
    steps = (int(b) - int(a) for a, b in pairwise(column))
    return all(map(str.isdecimal, column)) and all(step == 1 for step in steps)
