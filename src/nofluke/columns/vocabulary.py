"""What the usual names mean. Names match by whole words, in any letter case and spacing."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

from nofluke.columns import lexicon
from nofluke.columns.lexicon import word_set as word_set
from nofluke.core.errors import counted, listing


class _Nouns(dict[str, str]):
    def __missing__(self, role: str) -> str:
        return role  # a design's own role is its own noun


NOUNS = _Nouns(
    model="model",
    dataset="data set",
    run="run",
    fold="fold",
    cluster="cluster",
    item="item",
    sample="sample",
)

_PARTS_OF_MODELS = word_set(
    "representation feature featureset featurizer embedding descriptor fingerprint encoding "
    "tokenizer vectorizer preprocessing scaler imputer sampler augmentation kernel ablation"
)
_NUMBERED = re.compile(
    r"(?P<before>.*?)(?<![a-z])(?P<word>fold|split|resample|seed|run|rep|repeat|trial)"
    r"[ _#=.-]*(?P<number>\d+)(?P<after>.*)",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """'testRMSE_top5' has the words test, rmse, top and 5."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold().replace("²", "2")
    for phrase, english in lexicon.ENGLISH_PHRASES.items():
        spaced = re.sub(phrase, f" {english} ", spaced)
    found = re.findall(r"f1(?!\d)|r2(?!\d)|[^\W\d_]+|\d+|[↓↑]", spaced)
    return tuple(lexicon.ENGLISH.get(word, word) for word in found)


def bare(name: str) -> str:
    """The name's words, run together: 'testrmse' for Test_RMSE."""
    return "".join(words(name))


@lru_cache(maxsize=4096)
def stem(name: str) -> str:
    """A column's name without spacing, an export's prefix, or an ending such as id."""
    joined = bare(re.sub(r"^((params|config|tags)\.|key_)", "", name, flags=re.IGNORECASE))
    for ending in lexicon.ENDINGS:
        rest = joined.removesuffix(ending)
        if rest != joined and (rest in lexicon.ROLE_OF or rest in lexicon.GROUPS):
            return rest
    return joined


def usual_role(name: str) -> str | None:
    return lexicon.ROLE_OF.get(stem(name))


def likely_role(name: str) -> str | None:
    """A usual name, a less usual one, or a longer name that ends in either: base_model."""
    found = [word for word in words(name) if word not in (*lexicon.ENDINGS, "nr")] or list(
        words(name)
    )
    known = (lexicon.ROLE_OF | lexicon.LIKELY_ROLE_OF).get
    return usual_role(name) or known("".join(found)) or known("".join(found[-1:]))


def suggests_models(name: str) -> bool:
    return likely_role(name) == "model" and stem(name) != "name"


def varies_models(name: str) -> bool:
    """Whether this names a part of a model, as backbone and feature_set do."""
    found = {word.removesuffix("s") for word in words(name)}
    return suggests_models(name) or not found.isdisjoint(_PARTS_OF_MODELS)


def share_of_models(names: Sequence[str]) -> float:
    """How far names read as those of models (1) rather than of data sets (−1)."""
    votes = [
        (not lexicon.MODEL_WORDS.isdisjoint(found)) - (not lexicon.DATASET_WORDS.isdisjoint(found))
        for name in names[:200]
        for found in [{*words(name), *re.findall(r"[a-z]+", name.casefold())}]
    ]
    return sum(votes) / max(len(votes), 1)


def by_preference(names: Iterable[str]) -> list[str]:
    """Usual names, the most telling first: `model` before `method`, a name before an id."""
    return sorted(
        names, key=lambda name: (lexicon.PREFERENCE[stem(name)], "id" in words(name), name)
    )


def is_row_number(name: str) -> bool:
    return (
        re.fullmatch(r"(unnamed\d*|column\d+|id|idx|index|row|rowid|no|nr)?", stem(name))
        is not None
    )


def is_id(name: str) -> bool:
    return words(name)[-1:] == ("id",)


def is_bookkeeping(name: str) -> bool:
    """Whether a column of numbers describes the run or the data, rather than scoring it."""
    found = set(words(name))
    if not found <= lexicon.BOOKKEEPING | lexicon.DETAILS | lexicon.PARTS:
        return False  # InceptionTime is a model
    return bool(found & lexicon.BOOKKEEPING)


def is_setting(name: str) -> bool:
    return stem(name) in lexicon.SETTINGS or name.startswith(("params.", "param_", "config."))


def is_contrast(name: str) -> bool:
    """Whether a column compares the others, as a paper's Δ or p-value does."""
    contrasts = ("δ", "delta", "diff", "difference", "gain", "improvement", "pvalue", "pval")
    return bare(name) in contrasts


def is_spread(name: str) -> bool:
    last = [word for word in words(name) if not word.isdigit()][-1:]
    return (
        spread_kind(name) is not None
        or not lexicon.SPREADS.isdisjoint(words(name)[-1:])
        or (is_interval(name) and last in ([], ["ci"], ["moe"]))
    )


def subject(name: str) -> tuple[str, ...]:
    """What a column is about: the same for a_mean and a_std."""
    return tuple(word for word in words(name) if word not in lexicon.SPREADS | {"mean", "avg"})


def spread_kind(name: str) -> str | None:
    """'sd' for accuracy_std, 'se' for 'Std. error', and None for anything else."""
    found = words(name)
    edges = ["".join(part) for part in (found[-2:], found[:2], found[-1:])]
    # As a first word, SD and SE also begin the names of models.
    edges += [word for word in found[:1] if word not in ("sd", "se", "sem")]
    kinds = {lexicon.ROLE_OF.get(edge) for edge in edges}
    return next((kind for kind in ("se", "sd") if kind in kinds), None)


def is_interval(name: str) -> bool:
    """Such as 95% CI, ci95 and ±."""
    return not {"ci", "moe"}.isdisjoint(words(name)) or name.strip() in ("±", "+/-", "+-")


def interval_end(name: str) -> Literal["low", "high"] | None:
    """'low' for ci_lower and rating_q025, 'high' for 'Upper 95%'."""
    found = set(words(name))
    quantile = re.search(
        r"(?<![a-z])[qp][_ ]?(0?2\.?5|97\.?5)\b|\b(2\.5|97\.5) ?%", name.casefold()
    )
    if found & {"low", "lo", "lower", "lb", "lcl"} or (quantile and "9" not in quantile[0]):
        return "low"
    return "high" if found & {"high", "hi", "upper", "ub", "ucl"} or quantile else None


def is_total(name: str) -> bool:
    return not lexicon.TOTALS.isdisjoint(words(name))


def is_part(name: str) -> bool:
    """Whether this names a part of the data, such as train or test."""
    return stem(name) in lexicon.PARTS


def is_training(name: str) -> bool:
    """Whether this names a score on the training data."""
    return not {"train", "training"}.isdisjoint(words(name))


def is_step(name: str) -> bool:
    """Whether this names a moment in training."""
    moments = "((epoch|step|timestep|checkpoint|update)s?|frames)"
    kinds = "(trainer|train|training|global|env|environment|total|time|misc|num|n)*"
    return re.fullmatch(f"{kinds}{moments}(total)?|trainingiteration", stem(name)) is not None


def is_iteration(name: str) -> bool:
    """Some number their repeats so, and others their steps."""
    kinds = "(comm|communication|global|training)?(iteration|iter|round|episode|generation|gen)s?"
    return re.fullmatch(kinds, stem(name)) is not None


def names_measure(name: str) -> bool:
    """Whether a column of this name says which score each row holds."""
    return (
        re.fullmatch(r"(eval|quality)?(metric|measure|indicator)(name|type)?", stem(name))
        is not None
    )


def says_truth(name: str) -> bool:
    return not lexicon.TRUTH.isdisjoint(words(name)) and not says_prediction(name)


def says_prediction(name: str) -> bool:
    return not lexicon.PREDICTED.isdisjoint(words(name))


def holds_answers(name: str) -> bool:
    """As wrong_answer does. It may be a number, and is no score for all that."""
    kinds = "correct|incorrect|wrong|gold|true|expected|extracted|parsed|final|model|pred(icted)?"
    return re.fullmatch(f"({kinds})answer", stem(name)) is not None


def are_measures(names: Sequence[str]) -> bool:
    """Whether labels name kinds of score: accuracy and f1, mean and sd, train and test."""
    kinds = [
        n for n in names[:50] if is_metric(n) or is_part(n) or is_spread(n) or usual_role(n) == "n"
    ]
    return 2 * len(kinds) > len(names[:50])


def lists_measures(name: str, labels: Sequence[str]) -> bool:
    """Whether a column says which kind of score a row holds, by its name or by its labels."""
    return names_measure(name) or are_measures(labels)


def is_group(name: str) -> bool:
    """Such as patient_id, and test_subject where each is left out in turn."""
    rest = (word for word in words(name) if word not in ("test", "held", "left", "out", "heldout"))
    return stem(" ".join(rest)) in lexicon.GROUPS


def is_rater(name: str) -> bool:
    return re.fullmatch(f"({lexicon.RATERS})(id|name)?", bare(name)) is not None


def is_error(name: str) -> bool:
    """Whether this could name a forecast minus the truth, sign and all."""
    found = {word.removesuffix("s") for word in words(re.sub(r"\.\w+$", "", name))}
    kinds = {"error", "err", "residual", "resid"}
    return bool(found & kinds) and found <= kinds | lexicon.OF_ERRORS


def is_rate(name: str) -> bool:
    return not lexicon.RATES.isdisjoint(words(name)) and not {"balanced", "squared", "absolute"} & {
        *words(name)
    }


def is_share(name: str) -> bool:
    """Whether a score of this name runs from 0 to 1, or to 100 in percent."""
    return not lexicon.SHARES.isdisjoint(words(name))


def is_statistic(name: str) -> bool:
    """Whether this names a figure about scores, as the headers of pandas' `describe` do."""
    kinds = r"(.*[ _.])?((min|max)(imum)?|p(50|75|9[059]9?))([ _](time|[mun]?s|seconds))?|\d+%"
    return re.fullmatch(kinds, name, re.IGNORECASE) is not None


def is_neutral(name: str) -> bool:
    """Whether the name says only that this is a score."""
    return lexicon.NEUTRAL.issuperset(words(name))


def metric_words(name: str) -> frozenset[str]:
    return (lexicon.LOWER_METRICS | lexicon.HIGHER_METRICS | lexicon.NEUTRAL).intersection(
        words(name)
    )


def telling_words(name: str) -> set[str]:
    """Without those that only qualify a score, such as test and 5."""
    return {word for word in words(name) if word not in lexicon.QUALIFIERS and not word.isdigit()}


def is_metric(name: str) -> bool:
    """Whether the name is a metric's and nothing more: test_f1, but not resnet_f1."""
    return bool(metric_words(name)) and telling_words(name) <= metric_words(name)


def is_numbered(name: str) -> bool:
    return _NUMBERED.fullmatch(name) is not None


def numbered(names: Sequence[str]) -> tuple[str, list[str], list[str]] | None:
    """Read fold1, fold2, … or a_seed0, b_seed0, …: the word, the numbers and the other text."""
    matches = [match for name in names if (match := _NUMBERED.fullmatch(name))]
    if len(matches) < max(len(names), 2) or len({match["word"].lower() for match in matches}) > 1:
        return None
    rests = [
        "_".join(filter(None, (match[side].strip(" _-./()") for side in ("before", "after"))))
        for match in matches
    ]
    return matches[0]["word"].lower(), [match["number"] for match in matches], rests


def members(role: str, names: Sequence[str]) -> str:
    """'the data set iris', '3 models (a, b and c)'."""
    if len(names) == 1:
        return f"the {NOUNS[role]} {names[0]}"
    return (
        f"{counted(len(names), NOUNS[role])} ({listing(names, most=4 if role == 'item' else 10)})"
    )


def canonical(name: str) -> str:
    """One spelling for a class that is written 1, 1.0 or True."""
    return {"true": "1", "false": "0"}.get(name.casefold(), re.sub(r"^(-?\d+)\.0*$", r"\1", name))
