"""pass@K and pass^K: each item's estimate, the curve over K, and what more samples would buy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nofluke.columns.keys import Key, grouped
from nofluke.columns.observations import Observations
from nofluke.core.arrays import Floats, Ints
from nofluke.core.charts import Chart, Line, LineChart
from nofluke.core.errors import NoflukeError, counted
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.inference.charts import MOST_LINES, cut_note
from nofluke.inference.power_curves import PowerCurve
from nofluke.stats.pass_rates import PassRate


@dataclass(frozen=True, kw_only=True, eq=False)
class Passes:
    rate: PassRate
    streaks: Floats  # models × lengths, averaged over items

    def sample_variances(self, samples: float) -> Floats:
        """As of a mean's samples: over their number, it is the variance of an item's estimate."""
        return samples * np.array([self.rate.variance(s, np.array(samples)) for s in self.streaks])

    def charts(self, models: Sequence[str], order: Ints) -> Iterator[Chart]:
        name, ks = "pass^K" if self.rate.every else "pass@K", np.arange(1, len(self.streaks.T) + 1)
        note = cut_note(len(order))
        rates, which = self.rate.of_streaks(self.streaks), "all" if self.rate.every else "any"
        if len(ks) > 1:
            yield LineChart(
                name="pass_curve",
                caption=f"{name}: the chance that {which} of K samples of an item pass.{note}",
                lines=tuple(
                    Line(label=models[m], x=ks.astype(float), y=rates[m])
                    for m in order[:MOST_LINES]
                ),
                x_axis="Samples, K",
                y_axis=name,
                log_x=len(ks) > 32,
                x_marks=((self.rate.k, "Tested"),),
            )


@dataclass(frozen=True, kw_only=True, eq=False)
class PassSamplesCurve(PowerCurve):
    """The noise of these estimates falls faster with more samples than that of a mean does."""

    of_mean: PowerCurve
    passes: Passes

    def power(self, gain: Floats, n: Floats, *, level: float, margin: float = 0.0) -> Floats:
        rate, streaks = self.passes.rate, self.passes.streaks.mean(axis=0)
        growth = rate.variance(streaks, np.array(self.current)) / rate.variance(streaks, n)
        return self.of_mean.power(gain, self.current * growth, level=level, margin=margin)

    def scale(self) -> Floats:
        return self.of_mean.scale()


def pass_rates(found: Observations, cell: Key, rate: PassRate) -> tuple[Floats, Passes]:
    """The estimate in each cell, which holds one run's samples of one item."""
    if (other := (found.values != 0) & (found.values != 1)).any():
        entry = int(other.argmax())
        raise NoflukeError(
            f"{found.place(entry)}: {found.score} needs a row for each sample that says whether it "
            f"passed, as 1 or 0, and this has {found.values[entry]:g}. Name such a column with "
            f"{option('score')}. For counts of passes, give the samples with {option('n')}."
        )
    if not found.higher_is_better:
        raise NoflukeError(
            f"{found.score} counts passes, and lower is better in '{found.layout.score}'. Name a "
            f"column in which 1 is a pass with {option('score')}."
        )
    samples, examples = cell.counts(), cell.members()
    if (fewest := int(samples.min())) < rate.k:
        where = found.describe(examples[samples.argmin()], ["model", "run", "dataset", "item"])
        raise Question(
            f"{found.score} needs at least {rate.k} samples of every item, and {where} has "
            f"{counted(fewest, 'sample')}.",
            [Choice({"metric": f"{found.score[:5]}{fewest}"})],
            otherwise="Or draw more.",
        )
    counts = samples + 1j * np.bincount(cell.codes, found.values)
    kinds, kind = np.unique(counts, return_inverse=True)
    streaks = rate.streaks(kinds.real, kinds.imag, fewest)
    by_model = grouped(kind, Key(found.keys["model"].codes[examples], len(found.models)))
    means = [np.bincount(own, minlength=len(kinds)) @ streaks / len(own) for own in by_model]
    return rate.of_streaks(streaks[kind, rate.k - 1]), Passes(rate=rate, streaks=np.array(means))


def with_passes(curve: PowerCurve, passes: Passes | None) -> PowerCurve:
    if passes is None:
        return curve
    return PassSamplesCurve(
        unit=curve.unit, current=curve.current, fewest=passes.rate.k, of_mean=curve, passes=passes
    )
