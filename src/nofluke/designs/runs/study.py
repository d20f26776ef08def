"""The study of retrainings, and its builder."""

from dataclasses import dataclass

import numpy as np

from nofluke.columns.completeness import complete, without_blank_scores
from nofluke.columns.filling import filled
from nofluke.columns.gaps import without_padding
from nofluke.columns.keys import Key, grouped, name_at
from nofluke.columns.observations import Observations
from nofluke.columns.request import Request
from nofluke.columns.unlabelled_rows import BY_POSITION
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.pairing import Pairing
from nofluke.core.remedies import option
from nofluke.inference.study import Study


@dataclass(frozen=True, kw_only=True, eq=False)
class RunsStudy(Study):
    """Retrainings on one task."""

    design = "runs"

    runs: tuple[tuple[str, ...], ...]  # each model's run labels; all the same if paired
    scores: tuple[Floats, ...]  # each model's scores, at least two
    paired: bool = False


def runs_study(found: Observations, request: Request) -> RunsStudy:
    drop, paired = request.missing == "drop", bool(request.own.get("paired"))
    by_position = found.layout.roles["run"] == BY_POSITION
    if paired:
        if by_position and found.layout.model_columns:
            raise NoflukeError(
                f"{option('paired', True)} needs a column that says which runs belong together, "
                f"and {found.source} has none. Name it with {option('run')}."
            )
        found = complete(found, ["run"], drop=drop)
    else:
        found = filled(without_padding(found), Pairing(roles=tuple(found.keys), units=()))
        found = without_blank_scores(found, drop=drop)

    runs = found.keys["run"]
    is_unordered = by_position and not paired
    order = np.argsort(found.values if is_unordered else runs.codes, kind="stable")
    model = found.key("model")
    entries = grouped(order, Key(model.codes[order], model.size))
    if lone := [name for name, own in zip(found.models, entries, strict=True) if len(own) < 2]:
        others = (
            f", or choose other models with {option('only')}" if model.size - len(lone) > 1 else ""
        )
        raise NoflukeError(
            f"There is only one run of {listing(lone)}, which shows nothing of how runs vary, so "
            f"no test is possible. Add runs{others}."
        )
    return RunsStudy(
        **found.study_fields(),
        runs=tuple(
            runs.names[: len(own)] if is_unordered else tuple(name_at(runs, e) for e in own)
            for own in entries
        ),
        scores=tuple(found.values[own] for own in entries),
        paired=paired,
    )
