"""nofluke.compare."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nofluke.analyses.comparison.compare import compare_study
from nofluke.analyses.comparison.outcomes import Comparison, Pair, Standing
from nofluke.analyses.comparison.robustness import Robustness, robustness
from nofluke.analyses.comparison.working import comparison_working
from nofluke.analyses.percentages import with_unit_checked
from nofluke.api import comparison_json
from nofluke.api.commands import COMPARE
from nofluke.api.keywords import takes
from nofluke.api.options import settings_from, study_from, table_from
from nofluke.api.parts import by_score
from nofluke.api.result import Provenance, Result
from nofluke.core.charts import Chart
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.core.working import Derivation
from nofluke.report.comparison import comparison_charts, comparison_document
from nofluke.report.document import Document


@dataclass(frozen=True, kw_only=True, eq=False)
class CompareResult(Result):
    """Who is better, by how much, and how sure that is."""

    _comparison: Comparison
    provenance: Provenance

    @property
    def design(self) -> str:
        return self._comparison.study.design

    @property
    def models(self) -> tuple[Standing, ...]:
        """Best first."""
        return self._comparison.models

    @property
    def pairs(self) -> tuple[Pair, ...]:
        return self._comparison.pairs

    @property
    def best(self) -> tuple[str, ...] | None:
        """The models that no other is better than; None against a baseline."""
        return self._comparison.best

    @property
    def caveats(self) -> tuple[Caveat, ...]:
        return self._comparison.caveats

    @property
    def parts(self) -> dict[str, "CompareResult"]:
        """The result of each score, slice or task, by name."""
        parts = self._comparison.parts.items()
        return {name: CompareResult(_comparison=p, provenance=self.provenance) for name, p in parts}

    def pair(self, a: str, b: str) -> Pair:
        """Model `a` against model `b`, whichever placed higher."""
        return self._comparison.pair(a, b)

    def to_dict(self) -> dict[str, Any]:
        return comparison_json.as_dict(self._comparison)

    def _document(self, *, full: bool) -> Document:
        checked = self._robustness if full and self.pairs else None
        return comparison_document(self._comparison, full=full, checked=checked)

    @cached_property
    def _robustness(self) -> Robustness:
        return robustness(self._comparison)

    def _working(self) -> Iterable[Derivation]:
        return comparison_working(self._comparison)

    def _records(self) -> dict[str, list[dict[str, Any]]]:
        return comparison_json.as_records(self._comparison)

    def _costly_records(self) -> dict[str, Callable[[], list[dict[str, Any]]]]:
        def rows() -> list[dict[str, Any]]:
            return comparison_json.robustness_records(self._comparison, self._robustness)

        return {"robustness": rows} if self.pairs else {}

    def _charts(self) -> list[Chart]:
        return comparison_charts(self._comparison)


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
    if more or "by" in options:
        from nofluke.api.overview import compare_several

        return compare_several(table, options, data)
    study = with_unit_checked(study_from(table, own), settings.margin, "margin")
    return CompareResult(
        _comparison=compare_study(study, settings),
        provenance=Provenance.of("compare", options, data=data, table=table, seed=settings.seed),
    )
