"""nofluke.compare."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from nofluke.analyses.comparison.compare import compare_study
from nofluke.analyses.comparison.outcomes import Comparison, Pair, Standing
from nofluke.analyses.margin_units import with_unit_checked
from nofluke.api import comparison_json
from nofluke.api.commands import COMPARE
from nofluke.api.keywords import takes
from nofluke.api.options import settings_from, study_from, table_from
from nofluke.api.parts import by_score, with_measures_apart
from nofluke.api.result import Provenance, Records, Result
from nofluke.core.charts import Chart
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.core.results import plain
from nofluke.core.working import Derivation
from nofluke.report.comparison import comparison_charts, comparison_document
from nofluke.report.document import Document

# A plain comparison needs neither, so they are imported where they are used.
if TYPE_CHECKING:
    from nofluke.analyses.comparison.robustness import Robustness
    from nofluke.analyses.comparison.scores import ScoreTable


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CompareResult(Result[Comparison]):
    """Who is better, by how much, and how sure that is."""

    _shows_scores: bool = False

    @property
    def design(self) -> str:
        return self._found.study.design

    @property
    def models(self) -> tuple[Standing, ...]:
        """Best first."""
        return self._found.models

    @property
    def pairs(self) -> tuple[Pair, ...]:
        return self._found.pairs

    @property
    def best(self) -> tuple[str, ...] | None:
        """The models that no other is better than; None against a baseline."""
        return self._found.best

    @property
    def parts(self) -> dict[str, "CompareResult"]:
        """The result of each score, slice or task, by name."""
        parts = self._found.parts.items()
        return {name: CompareResult(_found=p, provenance=self.provenance) for name, p in parts}

    def pair(self, a: str, b: str) -> Pair:
        """Model `a` against model `b`, whichever placed higher."""
        return self._found.pair(a, b)

    def _json(self) -> dict[str, Any]:
        return comparison_json.as_dict(self._found) | self._scores_json()

    def _scores_json(self) -> dict[str, Any]:
        return {"scores": self._score_records()} if self._shows_scores else {}

    def _featuring(self, table: str) -> Self:
        return replace(self, _shows_scores=True) if table == "scores" else super()._featuring(table)

    def _scored_parts(self) -> dict[str, Comparison]:
        """The comparisons that get a table of scores, by the name of their part."""
        return {"": self._found}

    @cached_property
    def _score_tables(self) -> dict[str, "ScoreTable"]:
        from nofluke.analyses.comparison.scores import score_table

        return {name: score_table(part) for name, part in self._scored_parts().items()}

    def _score_records(self) -> Records:
        return [
            ({"part": name} if name else {}) | plain(entry)
            for name, table in self._score_tables.items()
            for row in table.rows
            for entry in row.entries
        ]

    def _shown(self, *, full: bool) -> Document:
        if not self._shows_scores:
            return super()._shown(full=full)
        from nofluke.report.scores import scores_sections

        sections = scores_sections(self._score_tables, full=False)
        return self._finished(replace(self._document(full=False), sections=sections))

    def _reported(self) -> Document:
        from nofluke.report.scores import scores_sections, suits_a_report

        document = self._document(full=True)
        if self._shows_scores or suits_a_report(self._scored_parts().values()):
            first, *rest = document.sections
            sections = scores_sections(self._score_tables, full=True)
            document = replace(document, sections=(first, *sections, *rest))
        return self._finished(document)

    def _document(self, *, full: bool) -> Document:
        document = comparison_document(self._found, full=full)
        if not (full and self.pairs):
            return document
        from nofluke.report.robustness import robustness_section

        checks = robustness_section(self._found, self._robustness)
        return replace(document, sections=(*document.sections, checks))

    @cached_property
    def _robustness(self) -> "Robustness":
        from nofluke.analyses.comparison.robustness import robustness

        return robustness(self._found)

    def _working(self) -> Iterable[Derivation]:
        from nofluke.analyses.comparison.working import comparison_working

        return comparison_working(self._found)

    def _records(self) -> dict[str, Records]:
        return comparison_json.as_records(self._found)

    def _costly_records(self) -> dict[str, Callable[[], Records]]:
        def rows() -> Records:
            return comparison_json.robustness_records(self._found, self._robustness)

        return ({"robustness": rows} if self.pairs else {}) | {"scores": self._score_records}

    def _charts(self) -> list[Chart]:
        return comparison_charts(self._found)


@takes(COMPARE)
def compare(data: object, **options: Any) -> CompareResult:
    """Work out the experiment's design, and say which models are better.

    Parameters
    ----------
    data : path, list of paths, frame, mapping or fitted search
        A file or folder, a pandas or polars frame, a mapping of columns, or a fitted
        scikit-learn search.
    {options}

    Returns
    -------
    CompareResult
        It prints as the command does, and has `models`, `pairs`, `best`, `parts` and `caveats`.

    Examples
    --------
    >>> scores = {"tuned": [0.84, 0.86, 0.85, 0.87], "plain": [0.80, 0.81, 0.79, 0.82]}
    >>> compare(scores, design="runs", higher_is_better=True).answer
    'tuned is better than plain, by 0.050 (95% CI 0.028 to 0.072).'
    """
    if "prior" in options and not options.get("bayes"):
        raise NoflukeError(
            f"{option('prior')} belongs to the Bayesian view. Add {option('bayes', True)}."
        )
    own, *more = by_score(options)
    settings, table = settings_from(own), table_from(data, options)
    apart = with_measures_apart(table, options)
    if more or "by" in apart:
        from nofluke.api.overview import compare_several

        return compare_several(table, apart, data)
    study = with_unit_checked(study_from(table, own), settings.margin, "margin")
    return CompareResult(
        _found=compare_study(study, settings),
        provenance=Provenance.of("compare", options, data=data, table=table, seed=settings.seed),
    )
