"""The several scores and slices that one call may ask for, each read on its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nofluke.analyses.margin_units import with_unit_checked
from nofluke.analyses.parts import Part
from nofluke.api.options import counts_passes, labelled, settings_from, trusted_reading
from nofluke.columns.measures import SeveralMeasures
from nofluke.columns.request import Slice
from nofluke.columns.selection import select_rows
from nofluke.columns.slices import slices_of
from nofluke.core import checks
from nofluke.core.errors import NoflukeError, counted, marked, remedies_of
from nofluke.core.questions import Advice
from nofluke.core.remedies import option
from nofluke.designs import analysis_of
from nofluke.designs.build import read_study
from nofluke.inference.family import check_family
from nofluke.inference.settings import Settings
from nofluke.inference.study import Study
from nofluke.table import Table


def several(value: Any) -> list[Any]:
    if isinstance(value, list | tuple | np.ndarray):
        return list(value)
    return [] if value is None else [value]


def by_score(options: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The options as they stand for each score or metric."""
    shared = {key: options[key] for key in options if key not in ("score", "metric", "margin")}
    columns = [{"score": name} for name in several(options.get("score"))]
    metrics = [{"metric": name} for name in several(options.get("metric"))]
    measures = [*columns, *metrics] or [{}]
    if len(columns) == 1 and metrics and all(counts_passes(each["metric"]) for each in metrics):
        measures = [columns[0] | each for each in metrics]  # the column is what they count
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


def with_measures_apart(table: Table, options: Mapping[str, Any]) -> Mapping[str, Any]:
    """Unless each task has one measure, slice by the measure, so that each is compared alone."""
    if options.get("measure") is None or options.get("by") is not None:
        return options
    table, request = labelled(table, by_score(options)[0])
    try:
        read_study(table, request)
    except SeveralMeasures:
        return {**options, "by": options["measure"]}
    except NoflukeError:
        pass  # the real reading raises it again, with advice
    return options


def shared_settings(options: Mapping[str, Any]) -> Settings:
    """Without the margin, which is each score's own."""
    return settings_from({key: value for key, value in options.items() if key != "margin"})


def read_parts(
    table: Table, options: Mapping[str, Any], refusals: dict[str, NoflukeError] | None = None
) -> list[Part]:
    """Given `refusals`, a slice that is too small to judge goes there, and the rest go on."""
    scores, parts = by_score(options), list[Part]()
    slices = _slices(table, scores[0])
    if len(scores) > 1 and slices[0] and slices[0].is_score:
        raise NoflukeError(
            f"{option('by', slices[0].column)} gives every kind of score already. Pass either "
            f"that or several of {option('score')}."
        )
    for own in scores:
        for chosen in slices:
            try:
                part = _part(table, own, chosen, is_only_score=len(scores) == 1)
                if refusals is not None:
                    _check_testable(part.study, options)
            except NoflukeError as error:
                if chosen is None:
                    raise
                routes = error.routes if isinstance(error, Advice) else ()
                refusal = Advice(f"Where {chosen.column} is {chosen.name}: {marked(error)}", routes)
                can_be_settled = any(remedy.value is not None for remedy in remedies_of(error))
                if refusals is None or can_be_settled or chosen.is_score:
                    raise refusal from error.__cause__
                refusals[chosen.name] = refusal
                continue
            if any(part.name == earlier.name for earlier in parts):  # as two lambdas are
                mark = f" ({len(parts) + 1})"
                part = replace(part, name=part.name + mark, score=part.score + mark)
            parts.append(part)
    if refusals and not parts:
        raise next(iter(refusals.values()))
    return parts


def read_whole(table: Table, options: Mapping[str, Any], parts: Sequence[Part]) -> Study | None:
    """The slices together. Some, such as train and test, cannot be pooled."""
    chosen, scores = parts[0].slice, by_score(options)
    if chosen is None or len(scores) > 1:
        return None
    try:
        study = _part(table, scores[0], replace(chosen, value=None), is_only_score=True).study
        _check_testable(study, {key: options[key] for key in options if key != "test"})
    except NoflukeError:
        return None
    return study if study.score == parts[0].study.score else None


def _slices(table: Table, options: Mapping[str, Any]) -> Sequence[Slice | None]:
    if options.get("by") is None:
        return [None]
    table, request = labelled(table, options)
    slices = slices_of(select_rows(table, request.where), options["by"])
    is_measure = request.measure is not None and table.find(request.measure) == slices[0].column
    return [replace(each, is_score=each.is_score or is_measure) for each in slices]


def _part(
    table: Table, options: Mapping[str, Any], chosen: Slice | None, *, is_only_score: bool
) -> Part:
    reading, margin = trusted_reading(table, {**options, "slice": chosen}), options.get("margin")
    reading = replace(reading, study=with_unit_checked(reading.study, margin, "margin"))
    name = score = reading.study.score
    if not is_only_score:
        name = score = reading.study.roles.get("judge", score)  # judges share one gold
    if chosen and chosen.is_score:
        name = score = chosen.name
        reading, chosen = replace(reading, study=replace(reading.study, score=score)), None
    elif chosen:
        name = chosen.name if is_only_score else f"{score} / {chosen.name}"
    return Part(name=name, score=score, slice=chosen, reading=reading, margin=margin)


def _check_testable(study: Study, options: Mapping[str, Any]) -> None:
    settings = shared_settings(options)
    check_family(study, settings)
    analysis_of(study, settings)
