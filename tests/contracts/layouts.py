"""One table of scores, units × three models, and the ways in which procedures take it."""

import numpy as np

# Whole percentages with ties and zeros, so that every storage type can hold them.
SCORES = np.array(
    [
        [81, 78, 80],
        [66, 62, 67],
        [92, 92, 88],
        [79, 74, 75],
        [56, 57, 51],
        [73, 68, 72],
        [84, 81, 85],
        [95, 88, 93],
        [61, 63, 60],
        [88, 84, 89],
        [70, 69, 70],
        [77, 71, 73],
    ],
    dtype=float,
)


def nothing(_):
    return ()


def one(table):
    return (table[:, 0],)


def two(table):
    return table[:, 0], table[:, 1]


def groups(table):
    return (list(table.T),)


def blocks(table):
    return (table,)


def splits(table):
    """Two models on data sets × splits."""
    return table, np.roll(table, 1, axis=1)


def five_by_two(table):
    return table[:5, :2], table[:5, 1:]


def labelled(table):
    return _upper_half(table[:, 2]), table[:, 0], table[:, 1]


def right_and_wrong(table):
    return (_right(table),)


def paired_right_and_wrong(table):
    return two(_right(table))


def shares(table):
    return (table[:, 0] / 100,)


def long(*, recode=None, score="score", **labels):
    """A row for each model and unit. Each keyword is a column, made from the unit's number."""

    def layout(table):
        units = np.tile(np.arange(len(table)), 3)
        columns = {"model": np.repeat(["a", "b", "c"], len(table))}
        columns |= {name: label(units) for name, label in labels.items()}
        return (columns | {score: (recode(table) if recode else table).T.ravel()},)

    return layout


def summaries(table):
    means = table[0] if len(table) else np.full(3, np.nan)
    spreads = np.sort(table, axis=0)[-1] - np.sort(table, axis=0)[0] if len(table) else means
    return (
        {"model": np.array(["a", "b", "c"]), "mean": means, "sd": spreads, "n": np.full(3, 40)},
    )


def regression(table):
    (columns,) = long(score="prediction", item=_each)(table)
    return (columns | {"label": np.tile(table.max(axis=1), 3)},)


def bouts(table):
    """On each unit, each model meets the next."""
    first = np.repeat([0, 1, 2], len(table))
    outcome = (1 + np.sign(table - np.roll(table, -1, axis=1))).T.ravel() / 2
    return (
        first,
        np.roll(first, -len(table)),
        np.where(np.isfinite(table.T.ravel()), outcome, np.nan),
    )


def battles(table):
    (first, second, outcome), names = bouts(table), np.array(["a", "b", "c"])
    return ({"model_a": names[first], "model_b": names[second], "a_wins": outcome},)


def judged(table):
    (columns,) = long(item=_each, score="judge")(table)
    gold = np.roll(table, 1, axis=1).T.ravel()
    return (columns | {"gold": gold},)


def votes(table):
    item, rater = np.indices(table.shape).reshape(2, -1)
    return item, rater, _right(table).ravel()


def raters(table):
    return (dict(zip(("item", "rater", "label"), votes(table), strict=True)),)


def _each(unit):
    return unit


def _upper_half(values):
    return (values > np.sort(values)[len(values) // 2 - 1 :][:1]).astype(float)


def _right(table):
    """1 where a model is best or near it. What is not finite stays so."""
    best = table == np.sort(table, axis=1)[:, -1:]
    return np.where(np.isfinite(table), best, table)


DATASETS = long(dataset=_each)
RUNS = long(run=_each)
FOLDS = long(run=lambda unit: unit // 4, fold=lambda unit: unit % 4)
ITEMS = long(item=_each)
ANSWERS = long(item=_each, recode=_right)
CLUSTERS = long(item=_each, cluster=lambda unit: unit // 2)
SAMPLES = long(item=lambda unit: unit // 2, sample=lambda unit: unit % 2)
SUITE = long(dataset=lambda unit: unit // 4, run=lambda unit: unit % 4)
CLASSES = long(item=_each, label=lambda unit: unit % 2, score="prediction", recode=_right)
RANKINGS = long(item=_each, label=lambda unit: unit % 2, score="prediction")
TRIALS = long(trial=_each)
SERIES = long(time=_each)
FACTORS = long(size=lambda unit: np.where(unit < 5, "small", "large"))
