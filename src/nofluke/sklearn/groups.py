"""Hand the groups on to an estimator's own cross-validation, as in a nested search."""

from collections.abc import Iterator, Mapping
from typing import Any

import sklearn
from sklearn.pipeline import Pipeline

from nofluke.core.errors import NoflukeError
from nofluke.sklearn.inputs import Dataset


def group_keywords(estimator: Any) -> list[str]:
    """The arguments of `fit` that take the groups, such as search__groups in a Pipeline."""
    if sklearn.get_config()["enable_metadata_routing"]:
        return ["groups"] if _grouped_splitters(estimator) else []
    return [f"{path}groups" for path in _within_reach(estimator)]


def check_groups(estimators: Mapping[str, Any], datasets: Mapping[str, Dataset]) -> None:
    """Refuse what would make every fit fail. Another library's splitter may hold its own groups."""
    ungrouped = [name for name, data in datasets.items() if data.groups is None]
    is_routed = sklearn.get_config()["enable_metadata_routing"]
    for name, estimator in estimators.items():
        for path, splitter in _grouped_splitters(estimator).items():
            if not type(splitter).__module__.startswith("sklearn."):
                continue
            problem = f"The estimator {name!r} splits by group in {path}cv"
            if ungrouped:
                raise NoflukeError(
                    f"{problem}, and the data set {ungrouped[0]!r} has no groups. Give it as "
                    "(X, y, groups)."
                )
            if not is_routed and path not in _within_reach(estimator):
                raise NoflukeError(
                    f"{problem}, where its fit cannot pass groups. Call "
                    "sklearn.set_config(enable_metadata_routing=True) first."
                )


def _grouped_splitters(estimator: Any) -> dict[str, Any]:
    parameters = {"cv": getattr(estimator, "cv", None), **estimator.get_params(deep=True)}
    return {
        key.removesuffix("cv"): value
        for key, value in parameters.items()
        if key.rpartition("__")[2] == "cv" and _splits_by_group(value)
    }


def _within_reach(estimator: Any, path: str = "") -> Iterator[str]:
    if _splits_by_group(getattr(estimator, "cv", None)):
        yield path
    for name, step in estimator.steps if isinstance(estimator, Pipeline) else ():
        yield from _within_reach(step, f"{path}{name}__")


def _splits_by_group(cv: Any) -> bool:
    return hasattr(cv, "split") and "Group" in type(cv).__name__
