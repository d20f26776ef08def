"""nofluke.read."""

from typing import Any

from nofluke.analyses.reading import ReadingSummary, summarise
from nofluke.api.commands import READ
from nofluke.api.comparison_json import reading_json
from nofluke.api.keywords import takes
from nofluke.api.options import reading_from, table_from
from nofluke.api.result import Provenance, Records, Result
from nofluke.core.results import plain
from nofluke.core.working import Derivation
from nofluke.report.document import Document
from nofluke.report.reading import reading_document, reading_working


class ReadResult(Result[ReadingSummary]):
    """How a table was read. Its main `table()` is the tidy one, with a row for each score."""

    @property
    def design(self) -> str:
        return self._found.study.design

    def _json(self) -> dict[str, Any]:
        summary, study = self._found, self._found.study
        return {
            "design": study.design,
            "unit": summary.unit,
            "n": summary.n,
            "score": study.score,
            "higher_is_better": study.direction,
            "models": study.models,
            "columns": summary.columns,
            **reading_json([study]),
            "caveats": study.caveats,
        }

    def _document(self, *, full: bool) -> Document:
        return reading_document(self._found)

    def _working(self) -> list[Derivation]:
        return [reading_working(self._found)]

    def _records(self) -> dict[str, Records]:
        return {"scores": self._found.tidy.to_dicts(), "columns": plain(self._found.columns)}


@takes(READ)
def read(data: object, **options: Any) -> ReadResult:
    """Show how `compare` would read the data, and run no test.

    Parameters
    ----------
    data : path, list of paths, frame, mapping or fitted search
        As for `compare`.
    {options}

    Returns
    -------
    ReadResult
        It prints each column's role, and `table()` gives the tidy table.

    Examples
    --------
    >>> read({"seed": [1, 2], "a_rmse": [0.3, 0.4], "b_rmse": [0.5, 0.7]}).table().columns
    ['model', 'run', 'rmse']
    """
    table = table_from(data, options)
    return ReadResult(
        _found=summarise(reading_from(table, options)),
        provenance=Provenance.of("read", options, data=data, table=table),
    )
