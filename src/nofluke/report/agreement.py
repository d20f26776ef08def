"""The document of `agree`, and its working."""

from collections.abc import Iterator

import numpy as np

from nofluke.analyses.agreement import Agreement, accuracies
from nofluke.core.charts import MatrixChart
from nofluke.core.errors import counted, listing
from nofluke.core.results import Interval
from nofluke.core.working import Derivation, Step, tabulated
from nofluke.inference.charts import thinned
from nofluke.mixture.raters import Consensus
from nofluke.report import numbers
from nofluke.report.document import Block, Cite, Document, Paragraph, sections_of
from nofluke.report.grid import Cell, Column, Grid, numeric
from nofluke.report.methods import SIGNATURE

_NAMES = {
    "krippendorff_alpha": "Krippendorff's α",
    "cohens_kappa": "Cohen's κ",
    "fleiss_kappa": "Fleiss's κ",
}
_RELIABLE, _TENTATIVE = 0.8, 0.667  # Krippendorff's own thresholds
_MOST_RATERS, _MOST_ROWS, _MOST_CLASSES = 10, 40, 20


def agreement_document(found: Agreement, *, full: bool) -> Document:
    votes, consensus = found.votes, found.consensus
    labels: list[Block] = [Paragraph(_labels_sentence(found))]
    if consensus is not None:
        labels.append(_raters(found, consensus, None if full else _MOST_RATERS))
        labels += [_confusions(consensus)] * full
    columns = [role if role == name else f"{role} = {name}" for role, name in votes.roles.items()]
    if votes.is_anonymous:
        columns.append("a count of votes for each class")
    elif "label" not in votes.roles:
        columns.append(f"a column for each {'item' if 'rater' in votes.roles else 'rater'}")
    names = votes.labels.names
    given = listing(names, most=8) if found.means is None else f"{len(names):,} different numbers"
    return Document(
        title="Agreement",
        facts=(
            ("Data", f"{votes.source}: {_extent(found)}"),
            ("Columns", ", ".join(columns)),
            ("Labels", f"{given}, as {found.level}"),
        ),
        answer=_answer(found.alpha),
        sections=sections_of({"Coefficients": [_coefficients(found)], "Labels": labels}, full=full),
        caveats=found.caveats,
        methods=_methods(found) if full else None,
    )


def _extent(found: Agreement) -> str:
    votes = found.votes
    raters = "unnamed" if votes.is_anonymous else f"{len(votes.raters.names):,}"
    return (
        f"{counted(len(votes.labels.codes), 'label')} from {raters} raters on "
        f"{counted(len(votes.items.names), 'item')}"
    )


def _places(interval: Interval) -> int:
    return max(numbers.places_for([interval.high - interval.low]), 2)


def _answer(alpha: Interval) -> str:
    if alpha.low >= _RELIABLE:
        finding = "The raters agree well"
    elif alpha.low >= _TENTATIVE:
        finding = "The raters agree at least fairly well"
    elif alpha.high >= _RELIABLE:
        finding = "These data cannot show that the raters agree well"
    elif alpha.high >= _TENTATIVE:
        finding = "The raters agree fairly well at best"
    elif alpha.low > 0:
        finding = "The raters agree more than by chance, but too little to rely on any one of them"
    else:
        finding = "The raters are not shown to agree more than by chance"
    return (
        f"{finding}: Krippendorff's α is {numbers.fixed(alpha.estimate, _places(alpha))} "
        f"({numbers.percent(alpha.confidence)} CI "
        f"{numbers.span(alpha.low, alpha.high, _places(alpha))})."
    )


def _coefficients(found: Agreement) -> Grid:
    shown, places = found.coefficients, _places(found.alpha)
    columns = {
        Column("Coefficient"): [_NAMES[each.method] for each in shown],
        numeric("Estimate"): [numbers.fixed(each.estimate, places) for each in shown],
        numeric(f"{numbers.percent(found.alpha.confidence)} CI"): [
            numbers.span(each.low, each.high, places) for each in shown
        ],
    }
    notes = [
        f"1 is perfect and 0 is chance. By convention α is good from {_RELIABLE}, and fair from "
        f"{_TENTATIVE}."
    ]
    notes += ["κ counts only exact matches."] * (found.level != "nominal" and len(shown) > 1)
    return Grid.by_column("coefficients", columns, *notes)


def _labels_sentence(found: Agreement) -> str:
    if found.majorities is not None:
        return "Each item's label is the first with the most votes. --format csv lists them."
    if found.consensus is None:
        return "Each item's label is the mean of its ratings. --format csv lists them."
    anchored = f", anchored on {counted(found.known, 'known label')}" * bool(found.known)
    return (
        f"Each item's label comes from Dawid and Skene's model, which weighs raters by their "
        f"mistakes{anchored}. It overrules the majority on {found.overruled:,} of "
        f"{len(found.consensus.items):,} items. --format csv lists the labels."
    )


def _raters(found: Agreement, consensus: Consensus, most: int | None) -> Grid:
    right, counts = accuracies(consensus), found.counts
    order = np.argsort(-right, kind="stable")
    notes = ["Accuracy is against the estimated labels, so it is rough for a rater with few."]
    if most and len(order) > most:
        notes.insert(0, f"The best and worst {most // 2} of {len(order):,} raters.")
        order = np.append(order[: most // 2], order[-most // 2 :])
    columns = {
        Column("Rater"): [consensus.raters[r] for r in order],
        numeric("Labels"): [Cell.count(counts[r]) for r in order],
        numeric("Accuracy"): [Cell(f"{right[r]:.0%}", right[r]) for r in order],
    }
    return Grid.by_column("raters", columns, *notes)


def _confusions(consensus: Consensus) -> MatrixChart:
    """Whole matrices where they fit, and else their diagonals."""
    order = np.argsort(-accuracies(consensus), kind="stable")
    raters, classes = [consensus.raters[r] for r in order], consensus.classes
    if len(raters) * len(classes) <= _MOST_ROWS:
        return MatrixChart(
            name="confusions",
            main=True,
            caption="For each rater and true class, the percentage of items given each label.",
            rows=tuple(f"{rater}: {truth}" for rater in raters for truth in classes),
            columns=classes,
            shares=consensus.confusions[order].reshape(-1, len(classes)),
            x_axis="Label given (%)",
            y_axis="Rater: true class",
        )
    drawn = thinned(len(order), _MOST_ROWS)
    common = np.sort(np.argsort(-consensus.priors)[:_MOST_CLASSES])
    is_cut = len(drawn) < len(order) or len(common) < len(classes)
    return MatrixChart(
        name="confusions",
        main=True,
        caption="The percentage of each true class that each rater gets right, best rater first."
        + f" {len(drawn)} raters and {len(common)} classes are drawn." * is_cut,
        rows=tuple(raters[place] for place in drawn),
        columns=tuple(classes[place] for place in common),
        shares=consensus.confusions[order[drawn]][:, common, common],
        x_axis="True class (% labelled rightly)",
        y_axis="Rater",
    )


def _methods(found: Agreement) -> Paragraph:
    parts: list[str | Cite] = [
        f"On {_extent(found)}, we measured agreement by Krippendorff's α for {found.level} labels",
        Cite("krippendorff2004"),
        ", with a jackknife interval over items. ",
    ]
    if found.consensus is not None:
        parts.append("Labels were estimated by EM in a model of each rater's errors")
        parts += [Cite("dawid1979"), ". "]
    return Paragraph(*parts, SIGNATURE)


def agreement_working(found: Agreement) -> Iterator[Derivation]:
    distance = {
        "nominal": "1 between labels that differ",
        "ordinal": "the squared difference in midranks, over their range",
        "interval": "the squared difference, over the range",
    }
    observed, expected = found.observed, found.expected
    steps = [
        Step("Distance", distance[found.level]),
        Step("Seen disagreement", "the mean distance between two labels of one item", observed),
        Step("Expected disagreement", "the mean distance between any two labels", expected),
        Step("α", "1 − seen / expected", found.alpha.estimate),
    ]
    yield Derivation("Krippendorff's α", steps, ("krippendorff2004",))
    if (consensus := found.consensus) is not None:
        trace = tabulated({"Step": range(len(consensus.trace)), "Log-likelihood": consensus.trace})
        after = f"after {counted(consensus.iterations, 'step')}"
        steps = [
            Step("Start", "each item's class probabilities are its shares of the votes"),
            Step("M step", "P(rater gives j | class k) = expected count of (k, j) / that of k"),
            Step("E step", "P(class k | labels) ∝ share of k × Π P(rater gives their label | k)"),
            Step("Steps", "the log-likelihood never falls", trace),
            Step("Log-likelihood", after, consensus.log_likelihood),
        ]
        yield Derivation("Dawid and Skene's model", steps, ("dawid1979",))
