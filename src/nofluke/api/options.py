"""From the keywords that a user gave to the records that the analyses take."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from nofluke.api.output_files import is_metric, read_outputs
from nofluke.api.outputs import scored_outputs
from nofluke.columns.gold import with_gold_from, without_placeholders
from nofluke.columns.labels_file import with_labels
from nofluke.columns.pass_counts import with_a_row_a_sample
from nofluke.columns.request import Request
from nofluke.columns.soundness import DOUBTS
from nofluke.columns.task_names import with_tasks_from_names
from nofluke.core import checks, remedies
from nofluke.core.errors import NoflukeError
from nofluke.core.options import values_for
from nofluke.core.questions import Advice, confirming, merged, tried
from nofluke.core.remedies import option
from nofluke.core.streams import recordable
from nofluke.designs.build import Reading, read_study
from nofluke.designs.choice import request_from
from nofluke.inference.settings import Settings
from nofluke.inference.study import Study
from nofluke.readers import read
from nofluke.stats.metrics import metric_of
from nofluke.table import Table

_COUNT = re.compile(r"-?\d{1,18}|\d{1,3}(,\d{3}){1,5}")
_MOST_TRIES, _ROWS_TO_TRY = 60, 3_000_000  # so that an error comes within a second or two


def table_from(data: object, options: Mapping[str, Any]) -> Table:
    if (outputs := read_outputs(_paths(data), _paths(options.get("labels")), options)) is not None:
        return outputs
    labels = [
        Path(path).resolve() for key in ("labels", "gold") for path in _paths(options.get(key))
    ]
    # A pattern such as *.csv takes in the labels too, which would pass for a perfect model.
    data = [path for path in _paths(data) if Path(path).resolve() not in labels] or data
    return read(data, sheet=options.get("sheet"), decimal=options.get("decimal"))


def study_from(table: Table, options: Mapping[str, Any]) -> Study:
    return trusted_reading(table, options).study


def trusted_reading(table: Table, options: Mapping[str, Any]) -> Reading:
    reading = reading_from(table, options)
    if options.get("strict") and (guesses := reading.study.guesses):
        said = [f"With {option('strict', True)}, nothing may rest on a guess."]
        said += [guess.message for guess in guesses]
        if route := confirming(guesses):
            said.append(f"If that is right, add {remedies.options(route)}.")
        raise Advice(" ".join(said), [route] if route else [])
    return reading


def reading_from(table: Table, options: Mapping[str, Any]) -> Reading:
    """An error's advice is tried before it is given."""

    def attempt(more: Mapping[str, Any]) -> None:
        for caveat in _reading(table, merged(options, more)).study.caveats:
            if caveat.code in DOUBTS:
                raise NoflukeError(caveat.message)

    request_from(options)  # a slip in the options is no question about the table
    try:
        return _reading(table, options)
    except NoflukeError as error:
        budget = min(max(_ROWS_TO_TRY // max(len(table), 1), 1), _MOST_TRIES)
        raise tried(error, attempt, budget) from error.__cause__


def _reading(table: Table, options: Mapping[str, Any]) -> Reading:
    table, request = labelled(table, options)
    return read_study(table if request.score is None else table.scored_by(request.score), request)


def labelled(table: Table, options: Mapping[str, Any]) -> tuple[Table, Request]:
    """The table with any separate labels joined on, and the request for it."""
    request = replace(request_from(options), slice=options.get("slice"))
    # On the command line, a count arrives as text, like a column's name.
    if isinstance(n := request.n, str) and n not in table.columns and _COUNT.fullmatch(n):
        request = replace(request, n=int(n.replace(",", "")))
    table, request = with_gold(table, request)
    table = with_tasks_from_names(table, request, options.get("baseline"))
    if counts_passes(request.metric):
        table, request = with_a_row_a_sample(table, request)
    if (scored := scored_outputs(table, request, _paths(request.labels))) is not None:
        return scored
    if request.labels is not None:
        table, request = with_labels(table, labels_from(request.labels), request)
    return table, request


def with_gold(table: Table, request: Request) -> tuple[Table, Request]:
    """The option names a column or, failing that, a file."""
    gold = request.own.get("gold")
    # Path.is_file raises an error on a name that is too long for a file.
    is_file = isinstance(gold, str | os.PathLike) and os.path.isfile(gold)  # noqa: PTH113
    if is_file and not table.has(str(gold)):
        return with_gold_from(table, read(gold), request)
    return without_placeholders(table, request), request


def counts_passes(metric: Any) -> bool:
    return is_metric(metric) and metric_of(metric).pass_rate is not None


def labels_from(given: Any) -> Table:
    is_table = _paths(given) or isinstance(given, Mapping) or len(getattr(given, "shape", ())) == 2
    return read(given if is_table else {"label": given})


def _paths(given: object) -> list[str | os.PathLike[str]]:
    """Empty unless it is a path or a list of them. A long list of words is a list of labels."""
    entries = given if isinstance(given, list | tuple) else [given]
    paths = [entry for entry in entries if isinstance(entry, str | os.PathLike)]
    is_path = given is not entries or any(Path(path).exists() for path in paths[:2])
    return paths if is_path and len(paths) == len(entries) else []


def settings_from(options: Mapping[str, Any]) -> Settings:
    return Settings(**normalised(values_for(Settings, options), baseline=str))


def normalised(given: Mapping[str, Any], **own: Callable[[Any], Any]) -> dict[str, Any]:
    """With methods' names in one spelling, a seed that can be recorded, and `own` conversions."""
    if "alpha" in given:
        _refuse_confidence_as_alpha(given["alpha"])
    names = dict.fromkeys(("test", "correction", "post_hoc", "method"), _method_key)
    tidy: dict[str, Callable[[Any], Any]] = {**names, "seed": recordable, "welch": bool, **own}
    return {key: tidy[key](value) if key in tidy else value for key, value in given.items()}


def _refuse_confidence_as_alpha(alpha: float) -> None:
    if checks.probability(alpha, option("alpha")) > 0.5:
        raise NoflukeError(
            f"{option('alpha')} is the chance of a false claim, so keep it under 0.5. For "
            f"{100 * alpha:g}% confidence, pass {option('alpha', 1 - alpha)}."
        )


def _method_key(name: str) -> str:
    """Games-Howell and games_howell are one name."""
    if not isinstance(name, str):
        raise NoflukeError(f"A method is chosen by its name, not by {name!r}.")
    return name.lower().replace("-", "_")
