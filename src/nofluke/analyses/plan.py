"""How much data it takes to show a win, or to pass a gate."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import special

from nofluke.core.errors import NoflukeError, listing
from nofluke.core.remedies import as_flags, option
from nofluke.core.results import Caveat
from nofluke.designs import all_designs, analysis_of, design_named
from nofluke.inference.analysis import Supplement
from nofluke.inference.assumptions import Assumptions
from nofluke.inference.family import best_first, check_model, family
from nofluke.inference.joint_power import joint_curve
from nofluke.inference.planning import Goal
from nofluke.inference.power_curves import PowerCurve
from nofluke.inference.sample_size import MOST_UNITS
from nofluke.inference.settings import Settings
from nofluke.inference.study import Study

_SMALL_PILOT = 30


@dataclass(frozen=True, kw_only=True)
class SampleSize:
    """Something that there could be more of, with all else as it is."""

    unit: str
    current: int | None  # None without a pilot
    n_needed: int | None  # None where no amount is enough
    power_now: float | None
    power_doubled: float | None
    power_ceiling: float


@dataclass(frozen=True, kw_only=True)
class PlannedPair:
    a: str
    b: str
    n_needed: int | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Plan:
    design: str
    goal: Goal
    test: str  # its name in words
    sizes: tuple[SampleSize, ...]  # the design's own unit first
    curves: Sequence[PowerCurve]  # one for each of `sizes`, of the pair that needs most
    have: int | None = None  # a size at which the power was asked for
    assumptions: tuple[str, ...] = ()
    study: Study | None = None
    extent: str = ""
    advice: Supplement = field(default_factory=Supplement)
    pairs: tuple[PlannedPair, ...] = ()  # the one that needs most first
    caveats: tuple[Caveat, ...] = ()
    checks: tuple["Plan", ...] = ()  # where a gate has several, each one's own plan

    @property
    def curve(self) -> PowerCurve:
        return self.curves[0]

    def power(self, n: float) -> float:
        return self.goal.power(self.curve, n)

    def normal_equivalent(self, n: int) -> tuple[float, float]:
        """The critical value and the true mean of a z test with the same two error rates."""
        critical = -float(special.ndtri(self.goal.level))
        return critical, critical + float(special.ndtri(self.power(n)))

    @property
    def studies(self) -> list[Study]:
        return list(dict.fromkeys(plan.study for plan in self.checks or [self] if plan.study))


def sample_size(goal: Goal, curve: PowerCurve, *, piloted: bool) -> SampleSize:
    return SampleSize(
        unit=curve.unit,
        current=curve.current if piloted else None,
        n_needed=_whole(goal.needs(curve)[0]),
        power_now=goal.power_now(curve) if piloted else None,
        power_doubled=goal.power(curve, 2 * curve.current) if piloted else None,
        power_ceiling=goal.power(curve, MOST_UNITS),
    )


def plan_from_numbers(name: str | None, given: Mapping[str, Any], goal: Goal) -> Plan:
    """`given` holds the fields of `Assumptions` that the user gave."""
    able = [design for design in all_designs() if design.forecast]
    by_rates = not {"accuracy", "disagreement"}.isdisjoint(given)
    implied = (design.name for design in able if by_rates and "accuracy" in design.assumes)
    name = name or next(implied, None)
    design = next((design for design in able if design.name == name), None)
    if design is None or design.forecast is None:
        raise NoflukeError(
            f"Without a pilot file, {option('design')} must be "
            f"{listing((design.name for design in able), most=20, last='or')}. Any other plan "
            "needs a pilot, to show how its scores vary."
        )
    if unused := sorted(given.keys() - design.assumes):
        raise NoflukeError(f"The {design.name} design does not use {listing(map(option, unused))}.")
    if design.assumes and ("sd" in given) == by_rates:
        noise = option("sd")
        if "accuracy" in design.assumes:
            noise = f"either {option('accuracy')} or {noise}"
        raise NoflukeError(f"To plan without a pilot file, give {noise}: the plan needs the noise.")
    forecast = design.forecast(Assumptions(**given), goal)
    return Plan(
        design=design.name,
        goal=goal,
        test=forecast.test,
        curves=(forecast.curve,),
        sizes=(sample_size(goal, forecast.curve, piloted=False),),
        assumptions=tuple(map(as_flags, forecast.assumptions)),
    )


def plan_from_pilot(
    study: Study, settings: Settings, *, gain: float, comparisons: int | None
) -> Plan:
    """Plan for the close pairs: each model and the baseline, or else neighbours in the ranking."""
    if len(study.models) < 2:
        raise NoflukeError("A pilot needs two models: the plan rests on how their scores differ.")
    if settings.baseline is not None:
        check_model(study, settings.baseline, "baseline")
    analysis = analysis_of(study, settings)
    order = best_first(analysis, analysis.estimates())
    a, b = family(study, order, settings.baseline)
    goal = Goal(gain=gain, comparisons=comparisons or len(a), settings=settings)
    if settings.baseline is None:
        a, b = order[:-1], order[1:]

    curve = analysis.levers(a, b)[0]
    varies = curve.scale() > 0
    if not varies.any():
        design = design_named(study.design)
        numbers = option("design") + f" and {option('sd')}" * ("sd" in design.assumes)
        instead = f", or plan from numbers: leave out the file, and give {numbers}"
        raise NoflukeError(
            "The pilot's differences do not vary, so it says nothing of the noise. Use a larger "
            f"pilot{instead if design.forecast else ''}."
        )
    a, b, needs = a[varies], b[varies], goal.needs(curve)[varies]
    hardest_first = np.argsort(-np.nan_to_num(needs, nan=np.inf), kind="stable")
    hardest = a[hardest_first[:1]], b[hardest_first[:1]]
    if not analysis.test.gives_interval:
        raise NoflukeError(
            f"The power of {option('test', analysis.test.name)} is not known. Leave out "
            f"{option('test')}, to plan for the default test."
        )
    curves = analysis.levers(*hardest)
    sizes = tuple(sample_size(goal, curve, piloted=True) for curve in curves)
    return Plan(
        design=study.design,
        goal=goal,
        test=analysis.contrasts(*hardest).method.name,
        curves=curves,
        sizes=sizes,
        study=study,
        extent=analysis.extent(),
        advice=analysis.advice(goal, a, b),
        pairs=tuple(
            PlannedPair(
                a=study.models[a[pair]], b=study.models[b[pair]], n_needed=_whole(needs[pair])
            )
            for pair in hardest_first
        ),
        caveats=(*study.caveats, *_small_pilot(sizes, analysis.n)),
    )


def plan_for_all(plans: Sequence[Plan]) -> Plan:
    """A gate needs every check to pass, which takes more data than any one of them does."""
    if len(plans) == 1:
        return plans[0]
    margins = [plan.goal.margin for plan in plans]
    tightest = plans[margins.index(min(margins))]
    by_unit = [{curve.unit: curve for curve in plan.curves} for plan in plans]
    units = [unit for unit in by_unit[0] if all(unit in own for own in by_unit)]
    if tightest.curve.unit not in units:
        raise NoflukeError("These scores are counted in different units. Plan for each alone.")
    curves = [joint_curve([own[unit] for own in by_unit], margins) for unit in units]
    piloted = tightest.study is not None
    together = "The checks are taken as independent. Scores that move together need somewhat less."
    return replace(
        tightest,
        test=listing(dict.fromkeys(plan.test for plan in plans)),
        curves=curves,
        sizes=tuple(sample_size(tightest.goal, curve, piloted=piloted) for curve in curves),
        assumptions=(*dict.fromkeys(text for plan in plans for text in plan.assumptions), together),
        pairs=(),
        advice=Supplement(),
        caveats=tuple(dict.fromkeys(caveat for plan in plans for caveat in plan.caveats)),
        checks=tuple(plans),
    )


def _small_pilot(sizes: Sequence[SampleSize], n: int) -> Iterator[Caveat]:
    if n < _SMALL_PILOT and sizes[0].n_needed is not None:
        df = max(n - 1, 1)
        least, most = df / special.chdtri(df, [0.1, 0.9])
        yield Caveat(
            code="small_pilot",
            message=f"A pilot of {n} gives the noise only roughly: the true need could well be "
            f"{least:.2g} to {most:.2g} times this one. Plan again when more results are in.",
        )


def _whole(count: float) -> int | None:
    return None if math.isnan(count) else int(count)
