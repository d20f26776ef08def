"""From the keywords that a user gave to the records that the analyses take."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from nofluke.core import checks
from nofluke.core.errors import NoflukeError
from nofluke.core.options import values_for
from nofluke.core.remedies import option
from nofluke.core.streams import recordable
from nofluke.designs.build import build_study
from nofluke.designs.choice import request_from
from nofluke.inference.settings import Settings
from nofluke.inference.study import Study
from nofluke.readers import read
from nofluke.table import Table

_COUNT = re.compile(r"-?\d{1,18}|\d{1,3}(,\d{3}){1,5}")


def table_from(data: object, options: Mapping[str, Any]) -> Table:
    return read(data, sheet=options.get("sheet"), decimal=options.get("decimal"))


def study_from(table: Table, options: Mapping[str, Any]) -> Study:
    request = request_from(options)
    # On the command line, a count arrives as text, like a column's name.
    if isinstance(n := request.n, str) and n not in table.columns and _COUNT.fullmatch(n):
        request = replace(request, n=int(n.replace(",", "")))
    return build_study(table if request.score is None else table.scored_by(request.score), request)


def settings_from(options: Mapping[str, Any]) -> Settings:
    return Settings(**tidied(values_for(Settings, options), baseline=str))


def tidied(given: Mapping[str, Any], **own: Callable[[Any], Any]) -> dict[str, Any]:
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
