"""nofluke.agree."""

from collections.abc import Iterable, Mapping
from typing import Any

from nofluke.analyses.agreement import Agreement, accuracies, find_agreement
from nofluke.api.commands import AGREE
from nofluke.api.keywords import takes
from nofluke.api.options import labels_from, table_from
from nofluke.api.result import Provenance, Records, Result
from nofluke.columns.selection import select_rows
from nofluke.columns.votes import known_labels, votes_in
from nofluke.core import checks
from nofluke.core.remedies import option
from nofluke.core.results import Guess, bounds_of, plain
from nofluke.core.working import Derivation
from nofluke.report.agreement import agreement_document, agreement_working
from nofluke.report.document import Document
from nofluke.stats.agreement import LEVELS


class AgreeResult(Result[Agreement]):
    """How well raters agree. Its main `table()` has each item's label."""

    def _json(self) -> dict[str, Any]:
        found, tables = self._found, self._records()
        consensus, (alpha, *kappa) = found.consensus, tables["coefficients"]
        raters = tables["raters"]
        if consensus is not None:
            matrices = zip(raters, consensus.confusions, strict=True)
            raters = [rater | {"confusion": matrix} for rater, matrix in matrices]
        return {
            "columns": found.votes.roles,
            "n": len(found.votes.items.names),
            "level": found.level,
            "confidence": found.alpha.confidence,
            "agreement": alpha,
            "kappa": kappa[0] if kappa else None,
            "classes": consensus and consensus.classes,
            "priors": consensus and consensus.priors,
            "trace": consensus and consensus.trace,
            "labels": tables["labels"],
            "raters": raters,
            "guesses": [each.as_json() for each in found.caveats if isinstance(each, Guess)],
            "caveats": found.caveats,
        }

    def _document(self, *, full: bool) -> Document:
        return agreement_document(self._found, full=full)

    def _working(self) -> Iterable[Derivation]:
        return agreement_working(self._found)

    def _records(self) -> dict[str, Records]:
        found, votes, consensus = self._found, self._found.votes, self._found.consensus
        simple = found.majorities or found.means
        labels = {"item": votes.items.names, "label": simple, "probability": None}
        raters: dict[str, Any] = {"name": votes.raters.names, "n": found.counts, "accuracy": None}
        if consensus is not None:
            labels["label"] = consensus.labels
            labels["probability"] = consensus.probabilities.max(axis=1)
            raters["accuracy"] = accuracies(consensus)
        return {
            "labels": _rows(labels),
            "raters": [] if votes.is_anonymous else _rows(raters),
            "coefficients": [{"name": c.method, **bounds_of(c)} for c in found.coefficients],
        }


def _rows(columns: Mapping[str, Any]) -> Records:
    count = len(next(iter(columns.values())))
    filled = ([None] * count if each is None else plain(each) for each in columns.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*filled, strict=True)]


@takes(AGREE)
def agree(data: object, **options: Any) -> AgreeResult:
    """Measure how well raters agree, and estimate each item's true label.

    Parameters
    ----------
    data : path, list of paths, frame or mapping
        A row for each item and rater; a row for each item with a column for each rater, or with
        each class's count of votes; or two raters' cross table.
    {options}

    Returns
    -------
    AgreeResult
        Its `table()` of labels is one that `compare` takes as `labels`.

    Examples
    --------
    >>> votes = {"first": list("xxyyx"), "second": list("xxyyy"), "third": list("xyyyx")}
    >>> agree(votes).table()["label"].to_list()
    ['x', 'x', 'y', 'y', 'x']
    """
    confidence = checks.probability(AGREE.value(options, "confidence"), option("confidence"))
    if (level := options.get("level")) is not None:
        checks.one_of(level, LEVELS, option("level"))
    table = table_from(data, options)
    columns = {role: options.get(role) for role in ("item", "rater", "label")}
    votes = votes_in(select_rows(table, options.get("where")), columns)
    known = known_labels(labels_from(options["labels"]), votes) if "labels" in options else {}
    return AgreeResult(
        _found=find_agreement(votes, level, known, confidence),
        provenance=Provenance.of("agree", options, data=data, table=table),
    )
