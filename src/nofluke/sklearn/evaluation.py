"""nofluke.sklearn.evaluate."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np
import polars as pl
import scipy
import sklearn
from sklearn.base import is_classifier

from nofluke.core.errors import counted
from nofluke.core.progress import track
from nofluke.core.streams import Seed, recordable
from nofluke.readers.fits import Fit, frame_of_fits
from nofluke.render.progress_bar import progress_bar
from nofluke.sklearn import store as storage
from nofluke.sklearn.fingerprints import fingerprint
from nofluke.sklearn.fitting import Finished, Job
from nofluke.sklearn.groups import check_groups
from nofluke.sklearn.inputs import Dataset, named_datasets, named_estimators, named_scorers
from nofluke.sklearn.predictions import check_predictable, frame_of_predictions
from nofluke.sklearn.splits import draw_splits
from nofluke.sklearn.workers import run_jobs


@overload
def evaluate(
    estimators: Any, datasets: Any, *, return_predictions: Literal[True], **options: Any
) -> tuple[pl.DataFrame, pl.DataFrame]: ...
@overload
def evaluate(
    estimators: Any,
    datasets: Any,
    *,
    cv: Any = None,
    scoring: Any = None,
    n_jobs: int | None = None,
    store: str | os.PathLike[str] | None = None,
    return_predictions: Literal[False] = False,
    rng: Seed = 0,
) -> pl.DataFrame: ...
def evaluate(  # type: ignore[misc]
    estimators: Any,
    datasets: Any,
    *,
    cv: Any = None,
    scoring: Any = None,
    n_jobs: int | None = None,
    store: str | os.PathLike[str] | None = None,
    return_predictions: bool = False,
    rng: Seed = 0,
) -> pl.DataFrame | tuple[pl.DataFrame, pl.DataFrame]:
    """Cross-validate every estimator on the same splits, into a table that `compare` takes.

    Parameters
    ----------
    estimators
        A mapping of names to estimators.
    datasets
        (X, y) or (X, y, groups), or a mapping of names to those.
    cv
        The splits, as in scikit-learn. By default, ten folds are repeated ten times.
    scoring
        The scorer or scorers, as in scikit-learn.
    n_jobs
        How many fits to run at once, as in scikit-learn.
    store
        A folder that keeps each fit as it ends, so that a rerun does only what is missing.
    return_predictions
        Whether to return a second table, of each row's out-of-fold predictions.
    rng
        Seeds the splitters and estimators that have no seed.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn.naive_bayes import GaussianNB
    >>> import nofluke
    >>> models = {"bayes": GaussianNB(), "guess": DummyClassifier()}
    >>> nofluke.compare(evaluate(models, load_iris(return_X_y=True), cv=5)).best
    ('bayes',)
    """
    models, data, seed = named_estimators(estimators), named_datasets(datasets), recordable(rng)
    scorers = named_scorers(scoring, models)
    check_groups(models, data)
    classifying = any(hasattr(m, "__sklearn_tags__") and is_classifier(m) for m in models.values())
    if hasattr(cv, "__next__"):  # the first data set would use it up
        cv = list(cv)
    fits, jobs = [], []
    for name, dataset in data.items():
        splits = draw_splits(cv, name, dataset, classifying=classifying, seed=seed)
        if return_predictions:
            check_predictable(name, dataset, splits)
        # Split by split, so that a run which is cut short leaves folds that every model has.
        for split in splits:
            sizes = {"n_train": len(split.train), "n_test": len(split.test)}
            for model, estimator in models.items():
                fits.append(Fit(dataset=name, model=model, run=split.run, fold=split.fold, **sizes))
                jobs.append(
                    Job(
                        dataset=name,
                        estimator=estimator,
                        split=split,
                        scorers=scorers,
                        seed=seed,
                        keeps_predictions=return_predictions,
                        version=sklearn.__version__,
                    )
                )
    finished = _finish(
        fits, jobs, data, n_jobs, None if store is None else Path(store).expanduser()
    )
    table = frame_of_fits(fits, [each.outcome for each in finished], _scores(finished, scorers))
    _warn_of_failures(table)
    if return_predictions:
        return table, frame_of_predictions(fits, jobs, finished, data)
    return table


def _finish(
    fits: Sequence[Fit],
    jobs: Sequence[Job],
    data: Mapping[str, Dataset],
    n_jobs: int | None,
    store: Path | None,
) -> list[Finished]:
    done: dict[int, Finished] = {}
    if store is not None:
        keys = _keys(fits, jobs, data)
        storage.prepare(store)
        for number, (key, job) in enumerate(zip(keys, jobs, strict=True)):
            if kept := storage.load(store, key, with_predictions=job.keeps_predictions):
                done[number] = kept
        storage.begin(store, fits, keys, listed := _scores(done.values(), jobs[0].scorers))
    pending = {number: job for number, job in enumerate(jobs) if number not in done}
    with progress_bar():
        label = counted(len(pending), "fit")
        for number, finished in track(run_jobs(pending, data, n_jobs), label, len(pending)):
            done[number] = finished
            if store is not None:
                storage.save(store, keys[number], fits[number], finished)
                if finished.outcome.scores.keys() - set(listed):
                    listed = _scores(done.values(), jobs[0].scorers)
                    storage.begin(store, fits, keys, listed)
    return [done[number] for number in range(len(jobs))]


def _scores(finished: Iterable[Finished], scorers: Mapping[str, Any]) -> list[str]:
    """The table's columns of scores. Those of a scorer that returns a mapping show only in use."""
    outcomes = sorted((each.outcome.scores for each in finished), key=len, reverse=True)
    found = dict.fromkeys(name for scores in outcomes for name in scores)
    return list(scorers if found.keys() <= scorers.keys() else found)


def _keys(fits: Sequence[Fit], jobs: Sequence[Job], data: Mapping[str, Dataset]) -> list[str]:
    """Names of models and data sets are no part of a key, so that renaming costs nothing."""
    config = sklearn.get_config()
    common = fingerprint(
        (
            [library.__version__ for library in (sklearn, np, scipy)],
            [config[name] for name in ("transform_output", "enable_metadata_routing")],
            dict(sorted(jobs[0].scorers.items())),
            jobs[0].seed,
        ),
        "a scorer",
    )
    estimators = {fit.model: job.estimator for fit, job in zip(fits, jobs, strict=True)}
    models = {
        name: fingerprint(each, f"the estimator {name!r}") for name, each in estimators.items()
    }
    datasets = {
        name: fingerprint(vars(each), f"the data set {name!r}") for name, each in data.items()
    }
    splits = {s: fingerprint((s.train, s.test), "a split") for s in {job.split for job in jobs}}
    return [
        fingerprint((common, models[fit.model], datasets[fit.dataset], splits[job.split]), "")[:32]
        for fit, job in zip(fits, jobs, strict=True)
    ]


def _warn_of_failures(table: pl.DataFrame) -> None:
    failed = table.drop_nulls("failure")
    if len(failed):
        first = failed.row(0, named=True)
        warnings.warn(
            f"{len(failed):,} of {counted(len(table), 'fit')} failed; the column 'failure' says "
            f"why. The first is {first['model']} on {first['dataset']}: {first['failure']}",
            sklearn.exceptions.FitFailedWarning,
            stacklevel=3,
        )
