"""nofluke.plan."""

from collections.abc import Collection, Iterable
from dataclasses import fields, replace
from typing import Any

from nofluke.analyses.margin_units import with_unit_checked
from nofluke.analyses.plan import Plan, plan_for_all, plan_from_numbers, plan_from_pilot
from nofluke.analyses.plan_working import plan_working
from nofluke.api.commands import PLAN
from nofluke.api.comparison_json import reading_json
from nofluke.api.keywords import takes
from nofluke.api.options import settings_from, study_from, table_from
from nofluke.api.parts import by_score, several
from nofluke.api.result import Provenance, Records, Result
from nofluke.core import checks
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.options import values_for
from nofluke.core.remedies import option
from nofluke.core.results import plain
from nofluke.core.working import Derivation
from nofluke.inference.assumptions import Assumptions
from nofluke.inference.planning import Goal
from nofluke.inference.sample_size import MOST_UNITS
from nofluke.report.document import Document
from nofluke.report.plan import plan_document
from nofluke.table import Table

_WITHOUT_PILOT = {
    *("design", "difference", "margin", "comparisons", "have"),
    *("alpha", "power", "correction", "resamples", "rng"),
}


class PlanResult(Result[Plan]):
    """How much data would settle the question."""

    @property
    def power_at_n(self) -> float | None:
        """The power with `have` units, if that was given."""
        return self._found.power(self._found.have) if self._found.have else None

    @property
    def n_needed(self) -> int | None:
        """A total, in `unit`s. None where no amount of them reaches the power."""
        return self._found.sizes[0].n_needed

    @property
    def unit(self) -> str:
        return self._found.sizes[0].unit

    def _json(self) -> dict[str, Any]:
        plan, goal = self._found, self._found.goal
        return {
            "design": plan.design,
            "goal": "gate" if goal.is_gate else "win",
            "difference": goal.gain,
            "margin": goal.settings.margin,
            "alpha": goal.settings.alpha,
            "power": goal.settings.power,
            "comparisons": goal.comparisons,
            "unit": self.unit,
            "n": plan.sizes[0].current,
            "n_needed": self.n_needed,
            "have": plan.have,
            "power_at_n": self.power_at_n,
            "answer": self.answer,
            "assumptions": plan.assumptions,
            "levers": plan.sizes,
            "pairs": plan.pairs,
            "checks": [
                {
                    "score": own.study and own.study.score,
                    "margin": own.goal.margin,
                    "n_needed": own.sizes[0].n_needed,
                }
                for own in plan.checks
            ],
            **plan.advice.json,
            **reading_json(plan.studies),
            "caveats": plan.caveats,
        }

    def _document(self, *, full: bool) -> Document:
        return plan_document(self._found, full=full)

    def _working(self) -> Iterable[Derivation]:
        return [plan_working(self._found)]

    def _records(self) -> dict[str, Records]:
        advised = {k: rows for k, rows in self._found.advice.json.items() if isinstance(rows, list)}
        tables = advised | {"levers": self._found.sizes, "pairs": self._found.pairs}
        return {name: plain(rows) for name, rows in tables.items()}


@takes(PLAN)
def plan(data: object = None, **options: Any) -> PlanResult:
    """The data needed to detect a true `difference` or, given a `margin`, to pass a gate.

    Parameters
    ----------
    data : path, list of paths, frame or mapping, optional
        A pilot study, as `compare` takes it. Without one, give `design`, and `accuracy` or `sd`.
    {options}

    Returns
    -------
    PlanResult
        Its `n_needed` is a total, in `unit`s.

    Examples
    --------
    >>> plan(design="runs", sd=0.02, difference=0.01).n_needed
    64
    """
    if "difference" not in options and not several(options.get("margin")):
        raise NoflukeError(
            f"Give {option('difference')} to plan for a win, or {option('margin')} to plan for a "
            "gate."
        )
    gain = checks.number(options.get("difference", 0.0), option("difference"))
    if (comparisons := options.get("comparisons")) is not None:
        comparisons = checks.whole_number(comparisons, option("comparisons"), at_least=1)
    if data is None and len(margins := several(options.get("margin"))) > 1:
        scores = [options | {"margin": margin} for margin in margins]
    else:
        scores = by_score(options)
    settings = settings_from(scores[0])
    if len(scores) > 1 and settings.margin is None:
        raise NoflukeError(
            f"Several scores are planned for in a gate. Give {option('margin')}, or plan a win in "
            f"one score, with {option('comparisons')} for all that will be tested."
        )
    table = None if data is None else table_from(data, options)
    plans = [_plan(table, own, gain, comparisons) for own in scores]
    if settings.margin is not None and len(plans) == 1:
        plans *= comparisons or 1
    planned = plan_for_all(plans)
    seed = settings.seed if "rng" in options else None
    provenance = Provenance.of("plan", options, data=data, table=table, seed=seed)
    if (have := options.get("have")) is not None:
        have = checks.whole_number(have, option("have"), at_least=planned.curve.fewest)
        checks.number(have, option("have"), at_most=MOST_UNITS)
    return PlanResult(_found=replace(planned, have=have), provenance=provenance)


def _plan(table: Table | None, options: dict[str, Any], gain: float, pairs: int | None) -> Plan:
    settings = settings_from(options)
    given = {name: value for name, value in options.items() if value is not False}
    if table is None:
        assumed = {f.name: given[f.name] for f in fields(Assumptions) if f.name in given}
        named = {"score", "metric"} if "margin" in given else set()  # they only count the checks
        _refuse(given.keys() - assumed.keys() - _WITHOUT_PILOT - named, "needs a pilot file")
        goal = Goal(gain=gain, comparisons=pairs or 1, settings=settings)
        return plan_from_numbers(given.get("design"), assumed, goal)
    _refuse(values_for(Assumptions, given), "is for planning without a pilot file")
    study = with_unit_checked(study_from(table, options), settings.margin, "margin")
    study = with_unit_checked(study, gain, "difference")
    return plan_from_pilot(study, settings, gain=gain, comparisons=pairs)


def _refuse(keywords: Collection[str], reason: str) -> None:
    if keywords:
        raise NoflukeError(f"{listing(map(option, sorted(keywords)))} {reason}. Leave it out.")
