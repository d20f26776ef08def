"""A comparison's answer in a sentence or two. A large p never becomes "no difference"."""

import math
from itertools import combinations

from nofluke.analyses.comparison.outcomes import Comparison, Pair
from nofluke.core.errors import listing
from nofluke.report import numbers, phrases


def difference_places(pair: Pair) -> int:
    reach = min(pair.high - pair.difference, pair.difference - pair.low)
    width = pair.high - pair.low
    return numbers.places_for([2 * reach if math.isinf(width) else width], pair.difference)


def answer(comparison: Comparison) -> str:
    if not comparison.pairs:
        return _lone_model(comparison)
    if len(comparison.pairs) == 1:
        headline, rest = pair_sentence(comparison, comparison.pairs[0]), ""
    elif comparison.best is None:
        headline, rest = _against_baseline(comparison), ""
    else:
        headline, rest = _among_all(comparison, comparison.best)
    return f"{headline.removesuffix('.')}{phrases.proviso([comparison.study])}. {rest}".rstrip()


def pair_sentence(comparison: Comparison, pair: Pair) -> str:
    if pair.verdict in ("better", "worse"):
        return f"{pair.a} is {pair.verdict} than {pair.b}, {_size(comparison, pair)}."
    difference = f"the difference is {_amount(comparison, pair, 1, signed=True)}"
    if phrases.hides_means(comparison) and pair.record and pair.verdict == "inconclusive":
        difference = f"{pair.a} leads on {pair.record[0]:,} and trails on {pair.record[2]:,}"
    if pair.verdict == "equivalent":
        margin = comparison.settings.margin
        return f"{pair.a} is equivalent to {pair.b}, to within {margin:g}: {difference}."
    if side := {"less": "lower", "greater": "higher"}.get(comparison.settings.alternative):
        return f"These data do not show that {pair.a} scores {side} than {pair.b}: {difference}."
    return f"These data cannot separate {pair.a} from {pair.b}: {difference}."


def power_sentence(comparison: Comparison, pair: Pair) -> str:
    """What an inconclusive pair could have shown, and what it would take to know."""
    settings, design = comparison.settings, comparison.study.design
    power = numbers.percent(settings.power)
    unit = comparison.study.word_for(comparison.unit)
    have = phrases.at_hand(comparison.n, unit, design)
    if pair.detectable is None:
        seen = f"with {have}, no difference could be detected with {power} power"
    else:
        seen = (
            f"{have} can detect a difference of {numbers.significant(pair.detectable, 2)} "
            f"with {power} power; a smaller one may well be missed"
        )
    opening = f"{pair.a} vs {pair.b}: {seen}."
    if settings.margin:
        target, hedge = f"a difference of {settings.margin:g}, the margin,", ""
    else:
        target = f"the observed {numbers.significant(abs(pair.difference), 2)}"
        hedge = " (a rough guide; --margin sets the difference that matters)"
    if pair.n_needed is None:
        sentence = phrases.wording(design).undetectable
        if sentence and pair.detectable and (settings.margin or pair.difference):
            return f"{opening} {sentence.format(target=target)}"
        return opening
    if pair.n_needed <= comparison.n:
        return opening
    if pair.n_needed > phrases.FAR * comparison.n:
        more = f"over {phrases.FAR:,} times as many {phrases.plural(unit)}"
        return f"{opening} Detecting {target} would take {more}."
    needed = phrases.units(phrases.rounded_up(pair.n_needed), unit, design)
    return f"{opening} Detecting {target} would take about {needed}{hedge}."


def _lone_model(comparison: Comparison) -> str:
    (model,) = comparison.models
    places = numbers.places_for([model.high - model.low], model.estimate)
    score = (
        f"{numbers.fixed(model.estimate, places)} "
        f"({numbers.percent(comparison.settings.confidence)} CI "
        f"{numbers.span(model.low, model.high, places)})"
    )
    return phrases.wording(comparison.study.design).lone.format(name=model.name, score=score)


def _against_baseline(comparison: Comparison) -> str:
    wording = {
        "better": "better",
        "worse": "worse",
        "equivalent": f"equivalent to within {comparison.settings.margin or 0:g}",
        "inconclusive": "inconclusive",
    }
    clauses = [
        f"{listing(names, most=4)} {'is' if len(names) == 1 else 'are'} {words}"
        for verdict, words in wording.items()
        if (names := [pair.a for pair in comparison.pairs if pair.verdict == verdict])
    ]
    return f"Against {comparison.settings.baseline}: {'; '.join(clauses)}."


def _among_all(comparison: Comparison, best: tuple[str, ...]) -> tuple[str, str]:
    """The headline, and what follows it."""
    leader, rivals = comparison.models[0].name, comparison.headline_pairs
    beaten = sum(pair.verdict == "better" for pair in rivals)
    if beaten == len(rivals):
        return (
            f"{leader} is better than {'both' if beaten == 2 else f'all {beaten}'} other models.",
            f"It leads the runner-up, {rivals[0].b}, {_size(comparison, rivals[0])}.",
        )
    placing = f"{leader} places first, " + (
        f"and is shown to be better than {beaten} of the other {len(rivals)}."
        if beaten
        else "but is not shown to be better than any other."
    )
    if not best:
        return "No model is best: each is worse than some other.", placing
    if len(best) == 1:
        return f"Only {best[0]} cannot be ruled out as the best.", placing
    equivalent = {(pair.a, pair.b) for pair in comparison.pairs if pair.verdict == "equivalent"}
    if equivalent.issuperset(combinations(best, 2)):
        margin = comparison.settings.margin
        return f"{listing(best, most=4)} are equivalent, to within {margin:g}.", placing
    if len(best) == len(comparison.models):
        return (
            f"These data cannot separate the {len(best)} models: any of them could be the best.",
            "",
        )
    who = f"any of {len(best):,} models could be the best ({listing(best, most=4)})"
    if len(best) == 2:
        who = f"either {best[0]} or {best[1]} could be the best"
    return f"The top models cannot be separated: {who}.", placing


def _size(comparison: Comparison, pair: Pair) -> str:
    """A shown difference as a positive amount, or as a count where no unit is shared."""
    if phrases.hides_means(comparison) and pair.record:
        count = pair.record[0 if pair.verdict == "better" else 2]
        return f"on {count:,} of {comparison.n:,} {phrases.plural(comparison.unit)}"
    turn = comparison.study.sign * (1 if pair.verdict == "better" else -1)
    return f"by {_amount(comparison, pair, turn, signed=False)}"


def _amount(comparison: Comparison, pair: Pair, turn: int, *, signed: bool) -> str:
    places = difference_places(pair)
    amount = numbers.fixed(turn * pair.difference, places, signed=signed)
    if math.isnan(pair.low):
        return amount
    low, high = sorted([turn * pair.adjusted_low, turn * pair.adjusted_high])
    level = phrases.pair_level(comparison)
    return f"{amount} ({level} CI {numbers.span(low, high, places, signed=signed)})"
