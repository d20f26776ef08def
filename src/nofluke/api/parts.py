"""The several scores that one call may ask for, each with its margin."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nofluke.core import checks
from nofluke.core.errors import NoflukeError, counted
from nofluke.core.remedies import option


def several(value: Any) -> list[Any]:
    if isinstance(value, list | tuple | np.ndarray):
        return list(value)
    return [] if value is None else [value]


def by_score(options: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The options as they stand for each score or metric."""
    shared = {key: options[key] for key in options if key not in ("score", "metric", "margin")}
    measures = [{key: name} for key in ("score", "metric") for name in several(options.get(key))]
    measures = measures or [{}]
    margins = [
        {"margin": checks.number(each, option("margin"), at_least=0)}
        for each in several(options.get("margin"))
    ] or [{}]
    if len(margins) not in (1, len(measures)):
        raise NoflukeError(
            f"There are {counted(len(margins), 'margin')} for {counted(len(measures), 'score')}. "
            f"Give one {option('margin')} for all, or one for each in the same order."
        )
    margins *= len(measures) // len(margins)
    return [shared | measure | margin for measure, margin in zip(measures, margins, strict=True)]
