"""What keeps broken input from passing a gate: missing scores, and placeholders for scores."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from nofluke.columns import gaps
from nofluke.columns.observations import Observations
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.designs import design_named
from nofluke.designs.build import Reading
from nofluke.inference.study import Study

# How far the candidate's share of missing scores may exceed the baseline's.
_TOLERATED, _TOLERATED_IF_STRICT = 0.10, 0.01
_SENTINELS = (0, -1, -99, -100, -999, -9999)
_USUAL = 0.9  # a value that the other model has this often is a real score


@dataclass(frozen=True, kw_only=True)
class Objection:
    caveat: Caveat
    bars_a_pass: bool = False


@dataclass(frozen=True, kw_only=True)
class GateRules:
    """Who is gated against whom, and how far the input is trusted."""

    candidate: str
    baseline: str
    strict: bool = False
    trust_constant: bool = False


def missing_scores(
    reading: Reading, rules: GateRules, passes: Callable[[Study], bool]
) -> Iterator[Objection]:
    """Scores seldom go missing at random, so those that are left can flatter the candidate."""
    study = reading.study
    with_gaps = reading.found and gaps.with_gaps(reading.found, study.pairing)
    shares = gaps.missing_shares(with_gaps) if with_gaps else {}
    own, other = (
        1 - (1 - shares.get(model, 0.0)) * (1 - study.lost.get(model, 0.0))
        for model in (rules.candidate, rules.baseline)
    )
    if (excess := round(own - other, 12)) <= 0:
        return
    fact = f"{rules.candidate} lacks {_percent(own)} of its scores, and {rules.baseline} "
    fact += _percent(other) if other else "none"
    if excess <= (_TOLERATED_IF_STRICT if rules.strict else _TOLERATED):
        message = f"{fact}. If those would have been poor, the rest flatter it."
        yield Objection(caveat=Caveat(code="candidate_lacks_more", message=message))
        return
    is_fillable = study.rests_on_scores_alone and not study.lost.get(rules.candidate)
    worst = _worst_case(reading, with_gaps, rules.candidate) if with_gaps and is_fillable else None
    if worst is not None and passes(worst):
        message = f"{fact}. It would pass even with those at the worst that {study.score} can be."
        yield Objection(caveat=Caveat(code="candidate_lacks_more", message=message))
        return
    why = (
        f"Nothing bounds how bad their {study.score} could be, so it cannot pass."
        if worst is None
        else f"With those at the worst that {study.score} can be, it would not pass."
    )
    message = f"{fact}. {why} Supply the missing scores."
    yield Objection(caveat=Caveat(code="too_much_missing", message=message), bars_a_pass=True)


def _worst_case(reading: Reading, with_gaps: Observations, candidate: str) -> Study | None:
    filled, build = gaps.at_worst(with_gaps, candidate), design_named(reading.study.design).build
    if filled is None or build is None:
        return None
    try:
        study = build(filled, replace(reading.request, missing="drop"))
    except NoflukeError:
        return None
    return replace(study, score_range=reading.study.score_range)


def placeholder_scores(
    reading: Reading, rules: GateRules, estimates: dict[str, float]
) -> Iterator[Objection]:
    """A scorer that broke often writes one value throughout."""
    study, found = reading.study, reading.found
    scores = {model: np.array([estimate]) for model, estimate in estimates.items()}
    if found is not None and found.truth is None:
        codes, filled = found.keys["model"].codes, ~np.isnan(found.values)
        scores = {m: found.values[filled & (codes == found.models.index(m))] for m in scores}
    pair = rules.candidate, rules.baseline
    for model, other in (pair, pair[::-1]):
        value = scores[model][0]
        if value not in _SENTINELS or np.ptp(scores[model]) > 0 or rules.trust_constant:
            continue
        is_perfect = value == 0 and not study.higher_is_better
        if is_perfect and found is not None and found.truth is not None:
            continue  # a loss of 0 that comes from predictions is real
        shared = np.mean(scores[other] == value)
        is_amid = scores[other].min() < value < scores[other].max()
        is_real = is_amid or (shared >= _USUAL and (shared < 1 or is_perfect))
        lead = study.sign * (estimates[rules.candidate] - estimates[rules.baseline])
        message = (
            f"{study.score} is {value + 0:g} throughout for {model}, as when scoring has failed. "
            f"If that is its real score, pass {option('trust_constant', True)}."
        )
        caveat = Caveat(code="constant_score", message=message)
        yield Objection(caveat=caveat, bars_a_pass=not is_real and lead >= 0)


def _percent(share: float) -> str:
    return f"{100 * share:.{3 if share >= 0.1 else 2}g}%"
