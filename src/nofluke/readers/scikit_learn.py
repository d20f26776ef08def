"""What scikit-learn returns: a search, its cv_results_, and cross_validate's results."""

import dataclasses
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from nofluke.columns.direction import says_lower
from nofluke.columns.splits import mean_fraction
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.results import Caveat
from nofluke.readers.columns import columns_of, table_of
from nofluke.table import Table
from nofluke.table.labels import name_of

_SPLIT = re.compile(r"split[_ ]?(\d+)[_ ]test[_ ](.+)", re.IGNORECASE)
_PARTITIONS = ("KFold", "LeaveOneOut", "LeaveOneGroupOut")


def is_cv_results(table: Table) -> bool:
    names = [_snake(name) for name in table.columns]
    return any(map(_SPLIT.fullmatch, names)) and any(
        name.startswith(("param", "mean_test_", "rank_test_")) for name in names
    )


def is_cross_validate(result: Mapping[Any, Any]) -> bool:
    scores = [value for key, value in result.items() if str(key).startswith("test_")]
    return bool(scores) and all(np.ndim(value) == 1 for value in scores)


def read_search(search: Any) -> Table:
    source = type(search).__name__
    if not hasattr(search, "cv_results_"):
        raise NoflukeError(f"The {source} is not fitted. Call its fit method first.")
    folds, fraction = _splitting(search.cv, search.n_splits_)
    scoring = search.scoring if isinstance(search.scoring, str) else "score"
    table = read_cv_results(table_of(search.cv_results_.items(), source), scoring, folds)
    roles = dict(table.hints.roles)
    if isinstance(search.refit, str) and search.refit in table.hints.scores:
        roles["score"] = search.refit
    # Splits of unknown size must not pass for the folds of one partition.
    roles["fold"] = "fold" if fraction else "split"
    # A scorer made by make_scorer tells its metric's name, which the column does not.
    scorers = search.scoring if isinstance(search.scoring, Mapping) else {"score": search.scoring}
    plain_losses = {
        name: False
        for name, scorer in scorers.items()
        if (made := re.match(r"make_scorer\((\w+)", repr(scorer)))
        and _is_plain_loss(made[1], table.numbers(name))
    }
    ways = {**table.hints.higher_is_better, **plain_losses}
    table = table.with_frame(table.frame.rename({"fold": roles["fold"]}))
    return table.hinting(roles=roles, higher_is_better=ways, test_fraction=fraction)


def read_cv_results(wide: Table, scoring: str = "score", folds: int | None = None) -> Table:
    """One row a setting and split. `folds` is the number in one repeat, where there are several."""
    if {"iter", "n_resources"} <= set(map(_snake, wide.columns)):
        wide = _last_round(wide)
    splits: dict[str, dict[int, str]] = {}
    for match in filter(None, map(_SPLIT.fullmatch, wide.columns)):
        splits.setdefault(scoring if match[2].lower() == "score" else match[2], {})[
            int(match[1])
        ] = match[0]
    numbers = sorted(next(iter(splits.values())))
    if any(sorted(columns) != numbers for columns in splits.values()):
        raise NoflukeError(f"{wide.source} has different splits for each metric. Save it again.")
    scores = {
        metric: np.column_stack([wide.numbers(columns[number]) for number in numbers])
        for metric, columns in splits.items()
    }
    names = np.array(_setting_names(wide), dtype=object)
    # A fit that fails leaves every metric missing; one scorer's failure is only a gap.
    failed = np.any(np.all(np.isnan(np.stack(list(scores.values()))), axis=0), axis=1)
    if failed.all():
        raise NoflukeError(f"Every setting in {wide.source} has a failed fit. Mend the search.")
    if failed.any():
        message = (
            f"Left out {counted(int(failed.sum()), 'setting')} whose fit failed on at least one "
            f"split: {listing(map(repr, names[failed]))}."
        )
        wide = wide.noting(Caveat(code="failed_fits", message=message))
    split = np.tile(numbers, (~failed).sum())
    keys = {"model": np.repeat(names[~failed], len(numbers)), "fold": split + 1}
    if folds:
        keys |= {"run": split // folds + 1, "fold": split % folds + 1}
    table = table_of(
        (keys | {metric: values[~failed].ravel() for metric, values in scores.items()}).items(),
        wide.source,
        places=wide.places.take(np.repeat(np.flatnonzero(~failed), len(numbers))),
    )
    table = _as_folds(table, list(keys), list(scores)).hinting(searched=True)
    return dataclasses.replace(table, caveats=wide.caveats, inputs=wide.inputs)


def read_cross_validate(results: Mapping[Any, Mapping[str, Any]], source: str) -> Table:
    records = []
    for model, result in results.items():
        scores = {key[5:]: values for key, values in result.items() if key.startswith("test_")}
        for split, values in enumerate(zip(*scores.values(), strict=False)):
            own = dict(zip(scores, values, strict=True))
            records.append({"model": model, "fold": split + 1, **own})
    columns = columns_of(records)
    keys, metrics = ["model", "fold"], list(columns)[2:]
    splits = _shared_splits(results)
    if splits and (folds := folds_a_repeat([test for _, test in splits])):
        run, fold = np.divmod(np.array(columns["fold"]) - 1, folds)
        columns |= {"fold": list(fold + 1), "run": list(run + 1)}
        keys.append("run")
    table = _as_folds(table_of(columns.items(), source), keys, metrics)
    failed = np.any([np.isnan(table.numbers(metric)) for metric in metrics], axis=0)
    if failed.any():
        reasons = pl.Series("failure", np.where(failed, "the fit or its scorer failed", ""))
        table = table.with_columns(reasons.replace("", None)).hinting(failures="failure")
    return table.hinting(test_fraction=_test_fraction(splits) if splits else None)


def directions(table: Table, scores: Sequence[str]) -> dict[str, bool]:
    """Scorers negate their losses. A loss that is never negative was not, and goes by its name."""
    losses = [
        name for name in filter(says_lower, scores) if _is_plain_loss(name, table.numbers(name))
    ]
    return {name: True for name in scores if name not in losses}


def _is_plain_loss(name: str, values: Floats) -> bool:
    if not says_lower(name) or name.startswith("d2_"):  # the share of a loss that is explained
        return False
    return bool((values > 0).any() and not (values < 0).any())


def folds_a_repeat(tests: Sequence[Any]) -> int | None:
    """If the test sets are several partitions of the same rows, how many sets make one."""
    rows = np.unique(np.concatenate(tests))
    folds = int(np.searchsorted(np.cumsum([len(test) for test in tests]), len(rows))) + 1
    repeats = (tests[start : start + folds] for start in range(0, len(tests), folds))
    partitions = all(np.array_equal(np.sort(np.concatenate(each)), rows) for each in repeats)
    return folds if partitions and 1 < folds < len(tests) and len(tests) % folds == 0 else None


def _shared_splits(results: Mapping[Any, Mapping[str, Any]]) -> list[tuple[Any, Any]]:
    """The splits, where return_indices kept them."""
    kept = {name: result["indices"] for name, result in results.items() if "indices" in result}
    if not kept:
        return []
    (first, shared), *others = kept.items()
    for name, own in others:
        if len(own["test"]) != len(shared["test"]) or not all(
            map(np.array_equal, own["test"], shared["test"])
        ):
            raise NoflukeError(
                f"{first} and {name} were tested on different splits, so their folds do not "
                "pair. Pass cross_validate one splitter with a fixed random_state."
            )
    return list(zip(shared["train"], shared["test"], strict=True))


def _snake(name: str) -> str:
    return name.lower().replace(" ", "_")


def _as_folds(table: Table, keys: list[str], metrics: list[str]) -> Table:
    roles = {key: key for key in keys} | ({"score": metrics[0]} if len(metrics) == 1 else {})
    return table.hinting(
        roles=roles,
        scores=tuple(metrics),
        higher_is_better=directions(table, metrics),
        design="folds",
    )


def _last_round(wide: Table) -> Table:
    """Earlier rounds of a halving search trained on less, so their scores do not compare."""
    rounds = wide.numbers(wide.find("iter"))
    last = rounds == rounds.max()
    if last.sum() == 1 < len(last):
        raise NoflukeError(
            f"The last round of {wide.source} has one setting, and earlier rounds trained on less, "
            "so there is nothing to compare it with. Search again with a lower factor, or pass "
            "the finalists to nofluke.sklearn.evaluate."
        )
    message = (
        f"Only the last round of the halving search is compared: {last.sum()} of the "
        f"{(rounds == rounds.min()).sum()} settings that it began with."
    )
    return (
        wide if last.all() else wide.filter(last).noting(Caveat(code="last_round", message=message))
    )


def _setting_names(wide: Table) -> list[str]:
    """Such as 'C=10 kernel=rbf': only what varies, without pipeline prefixes or long decimals.

    They have no commas, since prose lists them.
    """
    values = {
        name[len("param_") :]: _values(wide, name)
        for name in sorted(wide.columns)
        if _snake(name).startswith("param_")
    }
    if not values and "params" in wide.columns:
        values = {"": [name_of(value) for value in wide.frame["params"]]}
    varying = {name: cells for name, cells in values.items() if len(set(cells)) > 1} or values
    ends = Counter(name.rpartition("__")[2] for name in varying)
    words = []
    for name, cells in varying.items():
        end = name.rpartition("__")[2]
        prefix = f"{end if ends[end] == 1 else name}=" if name else ""
        words.append([cell and prefix + cell for cell in _shortened(cells)])
    names = [" ".join(filter(None, row)) or "default" for row in zip(*words, strict=True)]
    counts = Counter(names)
    return [
        name if counts[name] == 1 else f"{name} #{row}".strip()
        for row, name in enumerate(names or [""] * len(wide))
    ]


def _values(wide: Table, column: str) -> list[str]:
    """A blank is a parameter that the setting leaves alone, or one that it sets to None."""
    cells = [name_of(value) for value in wide.frame[column]]
    if "params" not in wide.columns:
        return cells
    none = f"'{column[len('param_') :]}': None"
    return [
        cell or ("None" if none in name_of(params) else "")
        for cell, params in zip(cells, wide.frame["params"], strict=True)
    ]


def _shortened(cells: list[str]) -> list[str]:
    for digits in range(3, 17):
        short = [_rounded(" ".join(cell.split()), digits) for cell in cells]
        if len(set(short)) == len(set(cells)):
            return short
    return cells


def _rounded(cell: str, digits: int) -> str:
    if re.fullmatch(r"-?\d+\.\d+(e-?\d+)?", cell):
        number = float(cell)
        return name_of(number) if number.is_integer() else f"{number:.{digits}g}"
    return re.sub(r"(?<=\w)\(.*\)$", "", cell) if digits == 3 else cell  # an estimator's name


def _splitting(cv: Any, n_splits: int) -> tuple[int | None, float | None]:
    """The folds in one repeat, if it repeats, and the test fraction, if the splitter tells it."""
    kinds = [kind.__name__ for kind in type(cv).__mro__]
    if repeats := getattr(cv, "n_repeats", None):
        return n_splits // repeats, repeats / n_splits
    if cv is None or isinstance(cv, int | np.integer) or kinds[0].endswith(_PARTITIONS):
        return None, 1 / n_splits
    if isinstance(cv, list | tuple):
        return None, _test_fraction(cv)
    if "BaseShuffleSplit" in kinds:
        test, train = cv.test_size, cv.train_size
        if test is None and train is None:
            return None, 0.2 if "GroupShuffleSplit" in kinds else 0.1
        if test is not None and train is not None and (test < 1) == (train < 1):
            return None, test / (test + train)
        if train is None and test < 1:
            return None, test
        if test is None and train < 1:
            return None, 1 - train
    return None, None


def _test_fraction(splits: Sequence[tuple[Any, Any]]) -> float:
    def size(rows: Any) -> int:
        return int(np.sum(rows)) if np.asarray(rows).dtype == bool else len(rows)

    return mean_fraction(*np.array([(size(train), size(test)) for train, test in splits]).T)
