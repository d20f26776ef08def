"""Which caveats a reader sees, and in what order. Few read more than two."""

from dataclasses import replace

from nofluke.core.results import Caveat, Guess
from nofluke.report.document import Document

_ROOM = 2

# The answer may be about something else, or upside down.
GRAVE = (
    *("too_much_missing", "constant_score", "pass_unconfirmed", "reading_in_doubt"),
    *("mixed_units", "unit_in_doubt", "gold_left_out", "gold_not_random", "possible_sentinels"),
    *("models_not_rated", "outcome_guessed", "direction_assumed"),
    *("unlike_measures", "items_in_order", "unsolved_items_unknown", "file_misnamed"),
)
# Accounts of what was not used, which can stand among the facts of the reading instead.
ACCOUNTS = (
    *("totals_left_out", "columns_left_out", "text_skipped", "blanks_skipped", "files_left_out"),
    *("metric_left_out", "tasks_left_out", "trials_left_out", "battles_left_out", "parent_runs"),
    "missing_dropped",
)
# Remarks that leave every verdict standing. Without room, only a full report has them.
REMARKS = ("shift_and_mean_disagree", "pairs_had_more_data", "lost_to_correction")


def with_ranked_caveats(document: Document) -> Document:
    caveats = sorted(document.caveats, key=_rank)
    if document.methods is not None or len(caveats) <= _ROOM:  # a full report has room
        return replace(document, caveats=tuple(caveats))
    accounts = list(filter(_is_account, caveats))
    rest = [caveat for caveat in caveats if caveat not in accounts]
    return replace(
        document,
        facts=(*document.facts, *(("Note", caveat.message) for caveat in accounts)),
        caveats=tuple(c for place, c in enumerate(rest) if place < _ROOM or c.code not in REMARKS),
    )


def _is_account(caveat: Caveat) -> bool:
    return caveat.code in ACCOUNTS and not isinstance(caveat, Guess)


def _rank(caveat: Caveat) -> int:
    if caveat.code in REMARKS:
        return 3 + REMARKS.index(caveat.code)
    if caveat.code in GRAVE:
        return 0
    return 1 if isinstance(caveat, Guess) or caveat.code == "cannot_be_significant" else 2
