"""The columns of a table of forecasts: the time, the series, the window and the actual value."""

import re

import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.other_kinds import PERIODS, orders_rows, time_column
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE, Roles, with_joined
from nofluke.columns.splits import MOST_PLAIN_FOLDS
from nofluke.columns.times import time_labels
from nofluke.columns.values import SAMPLE, holds_times, is_whole, readable
from nofluke.columns.vocabulary import word_set
from nofluke.columns.windows import LEADS, ORIGINS, counted_lead, counted_origin, holds_windows
from nofluke.core.errors import listing
from nofluke.stats.metrics import metric_of
from nofluke.table import Table

_SERIES = word_set("uniqueid series seriesid seriesname timeseries timeseriesid tsid")
_CLOCKS = word_set("hour hourofday hourending time timeofday")
_MIDNIGHT = r"[ T]00:00(:00(\.0+)?)?$"
_LEVEL = re.compile(r"(?i)(?:[a-z]+_)?(?:q|p|quantile)[_ ]?(\d\d?|0\d\d|0?\.\d+)|(0\.\d+)")
_QUANTILE = re.compile(r"(?P<model>.+)-(median|(?P<end>lo|hi)-(?P<level>[\d.]+))")


def assign_time(roles: Roles, request: Request) -> None:
    column = _days_with_hours(roles) or roles.columns.get("time") or _time_by_itself(roles, request)
    if column is None:
        return
    table = roles.table
    roles.assign("time", column, time_labels(table, column))
    for role, names in (("dataset", _SERIES), ("fold", ORIGINS), ("item", LEADS)):
        found = [other for other in roles.free if vocabulary.stem(other) in names]
        if found and role not in roles.columns and not _are_scores(table, found[0]):
            order = time_labels if holds_times(table, found[0]) else Table.labels
            roles.assign(role, found[0], order(table, found[0]))
    if request.score is None:
        _take_quantile_column(roles, request)
        _assign_forecasts(roles)
        _take_quantiles(roles, request)


def _days_with_hours(roles: Roles) -> str | None:
    """The day in one column, and its hour or time in another."""
    table, said = roles.table, roles.columns.get("time")
    clocks = [c for c in roles.free if _holds_hours(table, c)]
    days = [c for c in ([said] if said else roles.free) if clocks and _holds_days(table, c)]
    if len(clocks) != 1 or len(days) != 1:
        return None
    day, clock = (pl.col(column).cast(pl.String).str.strip_chars() for column in (*days, *clocks))
    moment = day.str.replace(_MIDNIGHT, "") + " " + clock.str.replace(r"^(\d+)(\.0)?$", "$1:00")
    name = f"{days[0]} / {clocks[0]}"
    roles.table = table.with_columns(moment.alias(name)).setting_aside(*days, *clocks)
    if said or (not table.hints.is_log and time_column(roles) == name):
        return name
    roles.table = table
    return None


def _holds_hours(table: Table, column: str) -> bool:
    """Under `time`, a plain number may be a duration."""
    if (name := vocabulary.stem(column)) not in _CLOCKS:
        return False
    minutes = r":\d\d(:\d\d)?" + ("" if "time" in name else r"|(\.0)?")
    cells = table.frame[column].head(SAMPLE).cast(pl.String).fill_null("")
    return cells.str.contains(rf"^([01]?\d|2[0-4])({minutes})$").all()


def _holds_days(table: Table, column: str) -> bool:
    if vocabulary.stem(column) in ORIGINS or table.is_numeric(column):
        return False
    cells = table.frame[column].head(SAMPLE).cast(pl.String).str.replace(_MIDNIGHT, "")
    return holds_times(table, column) and cells.str.contains(r"^\w+\W+\w+\W+\w+$").all()


def _are_scores(table: Table, column: str) -> bool:
    """A model may be called H, or Lead."""
    return not is_whole(readable(table, column))


def _time_by_itself(roles: Roles, request: Request) -> str | None:
    if request.design is None and (roles.table.hints.is_log or "step" in roles.keys):
        return None
    if {"unique_id", "ds"} <= set(roles.free):  # Nixtla's name, for counted times as for dates
        return "ds"
    column = time_column(roles) or _dates_of_folds(roles, request) or _calendar(roles)
    column = column or _windows_in_turn(roles)
    if column is None and request.design:
        dated = (c for c in roles.free if holds_times(roles.table, c))
        return next(dated, None)
    return column


def _calendar(roles: Roles) -> str | None:
    """A year in one column, and its months or weeks in another."""
    table = roles.table
    parts = [c for name in PERIODS for c in roles.free if vocabulary.stem(c) == name]
    are_counts = all(table.is_numeric(c) and not _are_scores(table, c) for c in parts)
    if len(parts) < 2 or vocabulary.stem(parts[0]) != "year" or not are_counts:
        return None
    roles.table, column = with_joined(table, parts)
    if "item" not in roles.keys and orders_rows(roles, column, fewest=8):
        return column
    roles.table = table
    return None


def _windows_in_turn(roles: Roles) -> str | None:
    """Undated forecasts: many windows are the times, and a few are laid end to end."""
    if (lead := counted_lead(roles)) is None:
        return None
    window = roles.columns.pop("fold", None) or str(counted_origin(roles.table))
    roles.keys.pop("fold", None)
    if (origin := counted_origin(roles.table)) and origin != window:
        roles.taken.add(origin)
    if roles.table.frame[window].n_unique() < 8:
        roles.table, window = with_joined(roles.table, [window, lead])
    return window


def _dates_of_folds(roles: Roles, request: Request) -> str | None:
    """More dated windows than a cross-validation has folds are a series, and give up that role."""
    table, is_said = roles.table, request.fold or request.test_fraction
    if is_said or roles.keys.keys() - {"model"} != {"fold"}:
        return None
    count = len(roles.keys["fold"].names)
    for column in roles.free if count > MOST_PLAIN_FOLDS else ():
        is_dated = holds_windows(table, column) and holds_times(table, column)
        if is_dated and table.frame[column].n_unique() == count:
            del roles.keys["fold"]
            roles.reasons[roles.columns.pop("fold")] = "numbers the times"
            return column
    return None


def _assign_forecasts(roles: Roles) -> None:
    """Beside times, `y` is the actual value, and a lone `forecast` is no score."""
    numeric = list(filter(roles.table.is_numeric, roles.free))
    actual = [c for c in numeric if c.casefold() == "y" or vocabulary.says_truth(c)]
    if "label" not in roles.columns and len(actual) == 1 and not vocabulary.metric_words(actual[0]):
        rest = [column for column in numeric if column != actual[0]]
        forecasts = [c for c in rest if vocabulary.says_prediction(c) or c.casefold() == "value"]
        is_long = "model" in roles.keys or (len(rest) == 1 and len(roles.free) > 2)
        if is_long and len(forecasts) == 1 and "prediction" not in roles.columns:
            roles.assign("prediction", forecasts[0])
            roles.assign("label", actual[0])
        elif not is_long and FILE not in roles.free and not any(map(vocabulary.is_metric, rest)):
            roles.assign("label", actual[0])


def _take_quantile_column(roles: Roles, request: Request) -> None:
    """Of q10, q50 and q90 in a long table: the loss's own, or the median for lack of a point."""
    matches = filter(None, map(_LEVEL.fullmatch, roles.free))
    levels = {match[0]: _level_of(match[1] or match[2]) for match in matches}
    if "model" not in roles.keys or "prediction" in roles.columns or len(levels) < 2:
        return
    family, _, level = metric_of(request.metric).name.partition("@")
    points = [c for c in roles.free if c not in levels and _may_be_a_point(roles.table, c)]
    wanted = float(level) if family == "pinball" else None if points else 0.5
    own = [column for column, each in levels.items() if each == wanted]
    if len(own) == 1 and request.metric:
        roles.assign("prediction", own[0])


def _may_be_a_point(table: Table, column: str) -> bool:
    is_named = vocabulary.says_prediction(column) or vocabulary.stem(column) in ("mean", "point")
    return is_named and table.is_numeric(column) and not holds_times(table, column)


def _level_of(digits: str) -> float:
    """0.9 and 90 are the same level; 025 is 2.5%."""
    return float(digits) if "." in digits else int(digits) / 10 ** max(len(digits), 2)


def _take_quantiles(roles: Roles, request: Request) -> None:
    """pinball@0.9 scores the columns such as NHITS-hi-80, where the table has them."""
    family, _, level = metric_of(request.metric).name.partition("@")
    matches = [match for column in roles.free if (match := _QUANTILE.fullmatch(column))]
    if family != "pinball" or not matches or "model" in roles.keys:
        return
    own = {m[0]: m["model"] for m in matches if abs(_quantile_of(m) - float(level)) < 1e-9}
    numeric = list(filter(roles.table.is_numeric, roles.free))
    points = [c for c in numeric if not _QUANTILE.fullmatch(c) and c not in own.values()]
    roles.joined = own | {column: column for column in points}
    unused = [column for column in numeric if column not in roles.joined]
    roles.reasons |= dict.fromkeys(unused, f"not the {level} quantile")
    roles.taken.update(unused)
    if points:
        roles.note(
            code="quantile_missing",
            message=f"No column holds the {level} quantile of {listing(points)}, so the point "
            "forecast was scored in its place.",
        )


def _quantile_of(match: re.Match[str]) -> float:
    reach = float(match["level"] or 0) / 200
    return 0.5 - reach if match["end"] == "lo" else 0.5 + reach
