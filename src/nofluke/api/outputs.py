"""Rankings and texts, which only their labels turn into scores."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import polars as pl

from nofluke.api.output_files import OF_TABLES, Paths, is_metric
from nofluke.columns import rankings, texts, vocabulary
from nofluke.columns.labels_file import with_labels
from nofluke.columns.request import Request
from nofluke.core.errors import NoflukeError
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.readers import lines, read, trec
from nofluke.readers.formats import suffix_of
from nofluke.stats.metrics import Metric, metric_of
from nofluke.table import Table


def scored_outputs(table: Table, request: Request, labels: Paths) -> tuple[Table, Request] | None:
    """None unless the table holds rankings or texts. `labels` are `request.labels`, if paths."""
    metric = metric_of(request.metric) if is_metric(request.metric) else None
    takes, holds = metric and metric.takes, table.hints.holds
    if holds and takes != holds:
        metric_of(request.metric)  # an unknown name gets its own error
        raise _which_metric(table)
    if metric is None or takes not in ("rankings", "text"):
        if request.metric is None and request.score is None and _are_unscored_texts(table, request):
            raise _which_metric(table)
        return None
    if not holds and table.has(str(request.metric)):
        raise Question(
            f"{option('metric')} scores raw outputs, and '{request.metric}' is a column.",
            [Choice({"metric": None, "score": request.metric}, "in its place")],
        )
    if takes == "text":
        return _with_references(table, request, labels)
    return rankings.by_query(table, _qrels(table, request, labels, metric), metric, request)


def _are_unscored_texts(table: Table, request: Request) -> bool:
    references = [] if request.labels is not None else texts.reference_columns(table, request.label)
    return any(texts.holds_sentences(table, column) for column in references) and not any(
        table.is_numeric(c) and not (vocabulary.is_id(c) or vocabulary.likely_role(c))
        for c in table.columns
    )


def _which_metric(table: Table) -> Question:
    if table.hints.holds == "rankings":
        problem = f"{table.source} holds ranked documents, for ndcg@K, ap, rr, p@K or recall@K."
        return Question(problem, [Choice({"metric": "ndcg@10"})], any_one=True)
    problem = f"{table.source} holds sentences, for bleu, chrf, ter, wer or cer."
    exact = "" if table.hints.holds else f"For exact matches, pass {option('metric', 'accuracy')}."
    return Question(problem, [Choice({"metric": "bleu"})], otherwise=exact, any_one=True)


def _qrels(table: Table, request: Request, labels: Paths, metric: Metric) -> pl.DataFrame:
    given, found = request.labels, table.hints.labels
    if given is None and len(found) != 1:
        rankings.ranked_columns(table, metric)
        raise Question(
            f"{metric.name} needs the relevance judgements.",
            [Choice({"labels": path}) for path in found],
            otherwise="" if found else f"Give the qrels with {option('labels')}.",
        )
    paths = [Path(path).expanduser() for path in (found if given is None else labels)]
    if paths and not any(suffix_of(path) in OF_TABLES - {".tsv", ".json"} for path in paths):
        return pl.concat(map(trec.read_qrels, paths))
    if isinstance(given, Mapping) and all(isinstance(own, Mapping) for own in given.values()):
        return trec.of_nested(given, "labels")
    qrels = read(given)
    return rankings.ranked(qrels, rankings.ranked_columns(qrels, metric, are_qrels=True))


def _with_references(table: Table, request: Request, labels: Paths) -> tuple[Table, Request]:
    plain = [Path(path).expanduser() for path in labels if suffix_of(Path(path)) not in OF_TABLES]
    own = [c for c in table.columns if table.hints.holds and c.startswith("reference")]
    if own or request.labels is None:
        references = own if table.hints.holds else texts.reference_columns(table, request.label)
        if not references:
            remedy = "" if table.hints.holds else f", or name their column with {option('label')}"
            raise NoflukeError(
                f"{request.metric} needs the references. Give them with {option('labels')}{remedy}."
            )
        return texts.with_text_roles(table, references, request)
    if plain:
        frames = lines.read_segments(plain)
        truth = read({f"reference {n}": frame["text"] for n, frame in enumerate(frames, start=1)})
    else:
        is_list = not labels and isinstance(request.labels, list | tuple | pl.Series)
        truth = read({"reference": request.labels} if is_list else request.labels)
    references = texts.reference_columns(truth, request.label) or list(truth.columns[-1:])
    truth, named = texts.with_text_roles(truth, references, replace(request, prediction="-"))
    table, joined = with_labels(table, truth, replace(named, prediction=request.prediction))
    return texts.with_text_roles(table, [str(joined.label)], joined)
