"""One fit: what a worker does."""

import math
import time
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import sklearn
from sklearn.utils import _safe_indexing, get_tags  # both are in scikit-learn's API reference

from nofluke.core.errors import NoflukeError
from nofluke.readers.fits import FIXED_COLUMNS, Outcome
from nofluke.sklearn.groups import group_keywords
from nofluke.sklearn.inputs import Dataset
from nofluke.sklearn.seeding import seeded
from nofluke.sklearn.splits import Split


@dataclass(frozen=True, kw_only=True, eq=False)
class Job:
    """All but the data set, which many jobs share."""

    dataset: str
    estimator: Any
    split: Split
    scorers: Mapping[str, Any]
    seed: int
    keeps_predictions: bool
    version: str  # of the caller's scikit-learn


@dataclass(frozen=True, kw_only=True, eq=False)
class Finished:
    outcome: Outcome
    predictions: Mapping[str, list[Any]] | None = None
    seconds: float | None = None


def run_job(job: Job, data: Dataset) -> Finished:
    if job.version != sklearn.__version__:
        raise NoflukeError(
            f"A worker has scikit-learn {sklearn.__version__}, and the caller has {job.version}. "
            "Install one version on both."
        )
    started = time.perf_counter()
    scores, failures, predictions = {}, [], None
    try:
        model, features, target = _fitted(job, data)
        for name, scorer in job.scorers.items():
            try:
                for column, score in _named(name, scorer(model, features, target), job.scorers):
                    if math.isfinite(score):
                        scores[column] = float(score)
                    else:
                        failures.append(f"scoring {column}: ValueError: the score is {score}")
            except Exception as error:
                failures.append(f"scoring {name}: {_described(error)}")
        if job.keeps_predictions:
            predictions = {"item": job.split.test.tolist(), **_predictions(model, features)}
    except Exception as error:
        failures.append(_described(error))
    return Finished(
        outcome=Outcome(scores=scores, failure="; ".join(failures) or None),
        predictions=predictions,
        seconds=time.perf_counter() - started,
    )


def _fitted(job: Job, data: Dataset) -> tuple[Any, Any, Any]:
    """The fitted model, and the features and target of the test rows."""
    train, test = job.split.train, job.split.test
    # A seed for each split, or one lucky seed would favour a model on all of them.
    model = seeded(job.estimator, job.seed, zlib.crc32(test.astype("<i8").tobytes()))
    known, unseen = _rows(data.features, train), _rows(data.features, test)
    if hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.pairwise:
        known, unseen = (_safe_indexing(kernel, train, axis=1) for kernel in (known, unseen))
    extras = dict.fromkeys(group_keywords(model), _rows(data.groups, train))
    model.fit(known, _rows(data.target, train), **extras)
    return model, unseen, _rows(data.target, test)


def _rows(values: Any, rows: Any) -> Any:
    return None if values is None else _safe_indexing(values, rows)


def _predictions(model: Any, features: Any) -> dict[str, list[Any]]:
    columns = {"prediction": np.asarray(model.predict(features)).reshape(-1)}
    if hasattr(model, "predict_proba") and len(getattr(model, "classes_", ())) == 2:
        columns["probability"] = np.asarray(model.predict_proba(features))[:, 1]
    if any(each.dtype.kind == "f" and not np.isfinite(each).all() for each in columns.values()):
        raise ValueError("a prediction is not a finite number")
    return {name: each.tolist() for name, each in columns.items()}


def _named(name: str, result: Any, scorers: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """A mapping is a score a key. Its scorer's name goes in front where the keys could clash."""
    if not isinstance(result, Mapping):
        return [(name, result)]
    if not result:
        raise ValueError("the mapping of scores is empty")
    return [
        (f"{name}_{key}" if len(scorers) > 1 or key in FIXED_COLUMNS else str(key), score)
        for key, score in result.items()
    ]


def _described(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())
