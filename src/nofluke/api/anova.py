"""nofluke.anova."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from nofluke.analyses.anova.ablation import partial_ablation
from nofluke.analyses.anova.analysis import analyse_variance
from nofluke.analyses.anova.direction import shared_direction
from nofluke.analyses.anova.outcomes import Anova, AnovaTerm, PostHoc, SphericityCheck
from nofluke.analyses.anova.settings import AnovaSettings
from nofluke.analyses.anova.working import anova_working
from nofluke.api.commands import ANOVA
from nofluke.api.keywords import takes
from nofluke.api.options import normalised, table_from
from nofluke.api.result import Provenance, Records, Result
from nofluke.columns.factor_tables import build_factor_study
from nofluke.columns.selection import select_rows
from nofluke.columns.switches import switch_columns, with_blanks_off
from nofluke.core.checks import one_of
from nofluke.core.options import values_for
from nofluke.core.results import plain
from nofluke.core.working import Derivation
from nofluke.report.anova import anova_document
from nofluke.report.document import Document
from nofluke.table.labels import name_of


class AnovaResult(Result[Anova]):
    """How much of the variation comes from each factor, and which levels differ."""

    @property
    def terms(self) -> tuple[AnovaTerm, ...]:
        """Main effects in the order given, then interactions."""
        return self._found.terms

    @property
    def post_hoc(self) -> tuple[PostHoc, ...]:
        """The levels, letters and pairs of each factor that was compared."""
        return self._found.post_hoc

    def term(self, name: str) -> AnovaTerm:
        """By its name, such as 'model' or 'model:dataset'."""
        named = {term.term: term for term in self.terms}
        return named[one_of(name, named, "The term")]

    def _json(self) -> dict[str, Any]:
        found = self._found
        return {
            "scores": found.scores,
            "factors": [
                {"name": factor.name, "levels": factor.levels, "within": factor.within}
                for factor in found.factors
            ],
            "block": found.block,
            "n": found.n,
            "balanced": found.balanced,
            "ss_type": found.ss_type,
            "welch": found.welch,
            "alpha": found.alpha,
            "terms": found.terms,
            "errors": found.errors,
            "omissions": found.omissions,
            "post_hoc": [vars(each) | {"method": each.method.key} for each in found.post_hoc],
            "effects": found.effects,
            "higher_is_better": found.higher_is_better,
            "guesses": [found.direction_guess.as_json()] if found.direction_guess else [],
            "caveats": found.caveats,
        }

    def _document(self, *, full: bool) -> Document:
        return anova_document(self._found, full=full)

    def _working(self) -> Iterable[Derivation]:
        return anova_working(self._found)

    def _records(self) -> dict[str, Records]:
        summary = plain(self._json())
        unchecked = dict.fromkeys(SphericityCheck.__annotations__)
        for term in summary["terms"]:
            term |= term.pop("sphericity") or unchecked
            del term["factors"]
        tables = {name: summary[name] for name in ("terms", "errors", "omissions")}
        for name in ("levels", "pairs"):
            tables[name] = [
                {"factor": each["factor"], **row}
                for each in summary["post_hoc"]
                for row in each[name]
            ]
        return tables | {"effects": summary["effects"]}


@takes(ANOVA)
def anova(data: object, **options: Any) -> AnovaResult:
    """Split the variation in `score` among `factors` and their interactions, and test each.

    Parameters
    ----------
    data : path, frame or mapping
        A table with a column for each score and factor.
    {options}

    Returns
    -------
    AnovaResult
        It has the `terms`, and the `post_hoc` comparisons of levels.

    Examples
    --------
    >>> runs = {"model": list("aaaabbbbcccc"), "f1": [1, 2, 3, 4, 3, 4, 5, 6, 6, 7, 8, 10]}
    >>> result = anova(runs, score="f1", factors=["model"])
    >>> round(result.term("model").statistic, 2)
    13.48
    >>> [(level.name, level.letters) for level in result.post_hoc[0].levels]
    [('c', 'a'), ('b', 'b'), ('a', 'b')]
    """
    settings = AnovaSettings(**normalised(values_for(AnovaSettings, options), baseline=name_of))
    table = table_from(data, options)
    rows = with_blanks_off(select_rows(table, options.get("where")))
    scores = _names(options["score"])
    factors, block = _names(ANOVA.value(options, "factors")), options.get("block")
    if not factors and len(scores) == 1:
        factors = switch_columns(rows, [rows.find(name) for name in (*scores, block) if name])
    study, missing = None, ANOVA.value(options, "missing")
    if block is not None and len(scores) == 1 and settings.order in (None, 1):
        study = partial_ablation(rows, scores[0], factors, block, missing)
    if study is None:
        study = build_factor_study(
            rows, scores=scores, factors=factors, block=block, missing=missing
        )
    way, guess = shared_direction(table, study.scores, options)
    return AnovaResult(
        _found=replace(
            analyse_variance(study, settings), higher_is_better=way, direction_guess=guess
        ),
        provenance=Provenance.of("anova", options, data=data, table=table),
    )


def _names(columns: str | Sequence[str]) -> list[str]:
    several = isinstance(columns, Iterable) and not isinstance(columns, str)
    return [str(column) for column in columns] if several else [str(columns)]
