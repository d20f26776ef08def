"""Which columns hold labels and predictions."""

from collections.abc import Sequence

from nofluke.columns import vocabulary
from nofluke.columns.request import Request
from nofluke.columns.roles import Roles
from nofluke.columns.score_columns import measures
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.remedies import option
from nofluke.stats.metrics import metric_of


def find_predictions(roles: Roles, request: Request) -> None:
    """Give out the label and prediction roles, if the table is one of predictions."""
    asked = [
        name
        for name in ("label", "prediction", "metric", "positive")
        if getattr(request, name) is not None
    ]
    if request.score is not None and asked:
        raise NoflukeError(
            f"{option('score')} takes scores as they stand, and {option(asked[0])} is for scoring "
            "predictions against labels. Pass one or the other."
        )
    if not asked and "label" not in roles.columns and not _looks_like_predictions(roles, request):
        return
    roles.columns.pop("score", None)
    if "label" not in roles.columns:
        labels = roles.named("label") or [c for c in roles.free if c.casefold() in ("y", "class")]
        if not labels:
            named = isinstance(request.metric, str) and request.metric in roles.table.columns
            remedy = f", or pass {option('score', str(request.metric))}" if named else ""
            raise NoflukeError(
                f"{option(asked[0])} needs the true labels, and no column of {roles.table.source} "
                f"has a usual name for them. Name it with {option('label')}{remedy}."
            )
        roles.assign("label", _only_one(roles, "label", labels))
    if "model" in roles.keys and "prediction" not in roles.columns:
        kinds = ["prediction", "probability"]
        if metric_of(request.metric).takes_scores:
            kinds.reverse()
        found = roles.named(kinds[0]) or roles.named(kinds[1]) or roles.free
        roles.assign("prediction", _only_one(roles, "prediction", found))


def _looks_like_predictions(roles: Roles, request: Request) -> bool:
    labels = roles.named("label")
    if not labels or "score" in roles.columns or (request.design and request.unit != "item"):
        return False
    if roles.table.hints.scores or any(map(vocabulary.metric_words, measures(roles))):
        return False
    if "model" in roles.keys:
        return bool(roles.named("prediction") or roles.named("probability"))
    # A different word in every row is the row's name, not its class.
    table = roles.table
    return table.is_numeric(labels[0]) or len(table.labels(labels[0]).names) < len(table)


def holds_predictions(roles: Roles) -> bool:
    """Whether there is a column of labels, and one of predictions to score against them."""
    given = {*roles.columns, *map(vocabulary.usual_role, roles.free)}
    return "label" in given and not given.isdisjoint(("prediction", "probability"))


def _only_one(roles: Roles, role: str, candidates: Sequence[str]) -> str:
    if len(candidates) == 1:
        return candidates[0]
    choices = listing((option(role, column) for column in candidates), last="or")
    raise NoflukeError(
        f"{roles.table.source} does not say which column holds the {role}s. "
        f"Pass {choices or option(role)}."
    )
