"""Studies from tables typed in a line: cells apart by commas, rows by semicolons."""

import pytest

from nofluke.core.errors import NoflukeError, marked
from nofluke.core.remedies import as_flags
from nofluke.designs.build import read_study
from nofluke.designs.choice import request_from
from nofluke.readers import read


def columns(text):
    header, *rows = ([cell.strip() for cell in row.split(",")] for row in text.split(";"))
    return {name: [row[i] or None for row in rows] for i, name in enumerate(header)}


def study(data, **options):
    table = read(columns(data) if isinstance(data, str) else data)
    return read_study(table, request_from(options)).study


def refusal(data, **options):
    with pytest.raises(NoflukeError) as error:
        study(data, **options)
    return as_flags(marked(error.value))


def codes(result):
    return [caveat.code for caveat in result.caveats]


def lists(arrays):
    return [array.tolist() for array in arrays]
