"""Whether a table lists the trials of a search, as Optuna and Ray Tune do, and its columns."""

import re
from collections.abc import Sequence

from nofluke.columns import vocabulary
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE
from nofluke.columns.score_columns import numbers_rows
from nofluke.columns.vocabulary import bare, word_set
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.options import as_list
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.inference.study import Study
from nofluke.table import Table

_SETTING = re.compile(r"(params?[_ ]|config[/.]).+", re.I)
_ATTRIBUTE = re.compile(r"((user|system).attrs|intermediate.values|UserAttribute)[_ ].+", re.I)
_OBJECTIVE = re.compile(r"(values?|objective)([_ ].+)?", re.I)
_COUNTERS = word_set("number trial trialid trialnumber trialno")
_METHODS = word_set("sampler searcher search study studyname tuner strategy")
# Without a counter of trials, these could as well name models.
_SYMBOLS = word_set("c k alpha beta gamma eta lambda nu sigma epsilon degree kernel depth")
_FEWEST_TRIALS, _MOST_TRIALS = 6, 100_000  # for a table to be taken for a search unasked
_BOOKKEEPING = word_set(
    "done timestamp date pid hostname nodeip logdir duration trainingiteration timethisiters "
    "timetotals timesincerestore iterationssincerestore timestepssincerestore timestepstotal "
    "timestepsthisiter episodestotal episodesthisiter warmuptime shouldcheckpoint experimenttag "
    "experimentid checkpointdirname"
)


def claim(table: Table, request: Request) -> Study | None:
    is_asked = request.design == "trials" or "budget" in request.own
    trial = named(table, _COUNTERS)
    if "trial" in request.own:
        trial = table.find(request.own["trial"])
    if not (
        is_asked
        or (trial and _is_a_search(table, trial, request))
        or _is_a_home_made_search(table, trial, request)
    ):
        return None
    from nofluke.designs.trials.study import trials_study

    return trials_study(table, request, trial)


def named(table: Table, names: frozenset[str] | set[str]) -> str | None:
    return next((column for column in table.columns if bare(column) in names), None)


def role_of(column: str) -> str | None:
    return vocabulary.usual_role(re.split("[/.]", column)[-1])


def _is_a_search(table: Table, trial: str, request: Request) -> bool:
    """Ray Tune also runs plain experiments, whose grid has seeds, folds or data sets."""
    settings = list(filter(_SETTING.fullmatch, table.columns))
    if table.hints.is_log or not (settings or {"number", "state"} <= {*map(bare, table.columns)}):
        return False
    if request.dataset or request.fold or request.item or request.label:
        return False
    if request.run and table.find(request.run) in (trial, *settings):
        return False
    if not settings:
        return any(map(_OBJECTIVE.fullmatch, table.columns))
    varying = [column for column in settings if table.frame[column].n_unique() > 1]
    roles = set(map(role_of, varying))
    methods = method_columns(table, request)
    if (methods or "model" in roles) and not roles.isdisjoint(("run", "fold", "dataset")):
        return False
    # Where settings never vary within a model, its trials are repeats of one training.
    groups = len(table.labels(*methods).names) if methods else 1
    if bare(trial) == "trial":  # the usual word for a repeat, too
        groups = max(groups, len(table) // 2)
    return table.frame.select(settings).n_unique() > groups


def _is_a_home_made_search(table: Table, trial: str | None, request: Request) -> bool:
    """Most rows have settings of their own, and nothing repeats or pairs them."""
    stated = (request.run, request.dataset, request.fold, request.item, request.label, request.n)
    settings = [c for c in table.columns if vocabulary.is_setting(c) or _SETTING.fullmatch(c)]
    settings += [c for c in table.columns if trial and bare(c) in _SYMBOLS]
    if not settings or any(stated) or request.design or request.step or request.only:
        return False
    if table.hints.is_log or not (3 if trial else _FEWEST_TRIALS) <= len(table) <= _MOST_TRIALS:
        return False
    varying = [c for c in table.columns if c != trial and table.frame[c].n_unique() > 1]
    own = [c for c in varying if c not in settings]
    if not any(map(vocabulary.metric_words, own)) or any(_repeats(table, c) for c in varying):
        return False
    methods = method_columns(table, request)
    # Without a counter, rows of several models or steps are as likely a table of results or a log.
    is_plain = not (methods or any(role_of(c) == "model" for c in varying) or _has_steps(own))
    settings = [c for c in settings if c in varying and not role_of(c)]
    if not (trial or (is_plain and len(settings) > 1)) or set(methods) & set(settings):
        return False
    groups = max(len(table.labels(*methods).names) if methods else 1, (len(table) - 1) // 2)
    return bool(settings) and table.frame.select(settings).n_unique() > groups


def _repeats(table: Table, column: str) -> bool:
    """Whether a column names seeds, folds or tasks. A tracker's run ids are no repeats."""
    role = role_of(column)
    if role == "run":
        return table.frame[column].n_unique() < len(table)
    return role in ("dataset", "item", "label") or (role == "fold" and table.is_numeric(column))


def _has_steps(columns: Sequence[str]) -> bool:
    return any(vocabulary.is_step(c) and bare(c) != "epochs" for c in columns)


def is_a_tuners(table: Table) -> bool:
    """Whether a tuner wrote it, so that a blank score means a failed trial."""
    return any(map(_SETTING.fullmatch, table.columns)) or bool(state_column(table))


def state_column(table: Table) -> str | None:
    return named(table, {"state", "status"})


def own_columns(table: Table) -> list[str]:
    """Those that are neither a trial's settings nor its attributes."""
    return [c for c in table.columns if not (_SETTING.fullmatch(c) or _ATTRIBUTE.fullmatch(c))]


def method_columns(table: Table, request: Request) -> list[str]:
    if request.model:
        return list(map(table.find, as_list(request.model)))
    found = [
        column
        for column in own_columns(table)
        if (vocabulary.usual_role(column) == "model" or bare(column) in _METHODS)
        and 1 < table.frame[column].n_unique() <= len(table) / 2
    ]
    if not found and FILE in table.columns and len(table.inputs) > 1:
        return [FILE]
    return sorted(found, key=lambda column: table.frame[column].n_unique())[:1]


def objective_column(table: Table, request: Request, taken: Sequence[str | None]) -> str:
    if request.score is not None:
        meant = [c for c in table.columns if without_prefix(c) == request.score]
        return table.find(
            meant[0] if meant and request.score not in table.columns else request.score
        )
    free = [c for c in own_columns(table) if c not in taken and bare(c) not in _BOOKKEEPING]
    numeric = [
        column
        for column in free
        if table.is_numeric(column)
        and not (numbers_rows(table, column) or vocabulary.is_step(column))
        and not (vocabulary.is_bookkeeping(column) or vocabulary.is_setting(column))
    ]
    found = list(filter(_OBJECTIVE.fullmatch, free))
    found = found or list(filter(vocabulary.metric_words, numeric)) or numeric
    found = [c for c in found if not c.startswith(("std_", "rank_"))] or found
    if len(found) == 1:
        return found[0]
    if not found:
        raise NoflukeError(
            f"No column of {table.source} holds the trials' scores. Name it with {option('score')}."
        )
    raise Question(
        f"The trials in {table.source} have several scores: {listing(found, most=12)}.",
        [Choice({"score": column}) for column in found],
        any_one=True,
    )


def without_prefix(column: str) -> str:
    """f1, for values_f1 and user_attrs_f1."""
    return re.sub(r"(?i)^(values?|user.attrs|UserAttribute)[_ ](?=\D)", "", column)


def is_counter(table: Table, trial: str) -> bool:
    """Ray Tune's ids are no counter, though one such as 12e45_00003 reads like a number."""
    return all(name.isdigit() for name in table.labels(trial).names)
