"""Ranking metrics from TREC runs and qrels."""

import json
import sys

import numpy as np
import polars as pl
import pytest
from shared_data import shared

import nofluke
from nofluke import NoflukeError

QUERIES = range(1, 9)


def rank_of(system, query):
    """Where the one relevant document stands."""
    return 1 + query % {"good": 2, "poor": 5}[system]


RR = {system: np.mean([1 / rank_of(system, q) for q in QUERIES]) for system in ("good", "poor")}
QRELS = {f"q{q}": {"hit": 1, "miss9": 0} for q in QUERIES}


def run(system, queries=QUERIES):
    return [
        (f"q{q}", "Q0", "hit" if rank == rank_of(system, q) else f"miss{rank}", rank, -rank, system)
        for q in queries
        for rank in range(1, 7)
    ]


def write(path, rows, between=" "):
    path.write_text("".join(between.join(map(str, row)) + "\n" for row in rows))


@pytest.fixture
def folder(tmp_path):
    for system in RR:
        write(tmp_path / f"{system}.txt", run(system))
    write(tmp_path / "qrels.txt", [(q, 0, *pair) for q in QRELS for pair in QRELS[q].items()])
    return tmp_path


def estimates(result):
    return {model["name"]: model["estimate"] for model in result.to_dict()["models"]}


@pytest.mark.parametrize("measure", ["nDCG@10", "AP", "RR"])
def test_trec_runs_give_the_peers_means_and_pvalues(measure):
    folder = shared("data/ranking")
    known = json.loads(shared("reference/peer_answers.json").read_text())["robust03.qrels"]
    runs, qrels = sorted(folder.glob("*.run")), folder / "robust03.qrels"
    result = nofluke.compare(runs, labels=qrels, metric=measure)
    means = {name: own[measure] for name, own in known["means"].items()}
    assert estimates(result) == pytest.approx(means, rel=1e-12)
    for names, pvalues in known["paired_t_p"].items():
        assert result.pair(*names.split(" vs ")).pvalue == pytest.approx(pvalues[measure])


def test_a_bare_folder_asks_only_for_the_metric(folder):
    with pytest.raises(NoflukeError, match="ndcg@10"):
        nofluke.compare(folder)
    assert estimates(nofluke.compare(folder, metric="mrr")) == pytest.approx(RR)


@pytest.mark.parametrize("suffix", ["tsv", "txt"])
def test_runs_that_give_ranks_and_no_scores(folder, suffix):
    (folder / "good.txt").unlink()
    write(folder / f"good.{suffix}", [(q, doc, rank) for q, _, doc, rank, *_ in run("good")], "\t")
    assert estimates(nofluke.compare(folder, metric="rr@10")) == pytest.approx(RR)


@pytest.mark.parametrize(("metric", "good"), [("p@2", 0.5), ("recall@1", 0.5), ("MRR@1", 0.5)])
def test_cutoffs(folder, metric, good):
    assert estimates(nofluke.compare(folder, metric=metric))["good"] == good


def test_a_query_that_a_run_lacks_scores_zero_and_is_named(folder):
    write(folder / "good.txt", run("good", QUERIES[:-1]))
    result = nofluke.compare(folder, metric="rr")
    assert estimates(result)["good"] == pytest.approx(RR["good"] - 1 / 8)
    assert any("good lacks 1 judged topic (q8)" in caveat.message for caveat in result.caveats)
    assert nofluke.compare(folder, metric="rr", missing="drop").to_dict()["n"] == 7


def test_other_forms_give_the_same_scores(tmp_path):
    rows = run("good") + run("poor")
    write(tmp_path / "both.tsv", rows, "\t")
    judged = [(q, *pair) for q in QRELS for pair in QRELS[q].items()]
    write(tmp_path / "test.tsv", [("query-id", "corpus-id", "score"), *judged], "\t")
    frame = pl.DataFrame(rows, ["qid", "q0", "docno", "rank", "score", "system"], orient="row")
    (nested := tmp_path / "json").mkdir()
    for system in RR:
        scores = {q: {row[2]: row[4] for row in run(system) if row[0] == q} for q in QRELS}
        (nested / f"{system}.json").write_text(json.dumps(scores))
    for data, labels in [
        (tmp_path / "both.tsv", tmp_path / "test.tsv"),
        (frame, QRELS),
        (nested, QRELS),
    ]:
        assert estimates(nofluke.compare(data, labels=labels, metric="rr")) == pytest.approx(RR)


def test_gates_slices_and_several_metrics(folder, tmp_path_factory):
    write(
        kinds := tmp_path_factory.mktemp("aside") / "kinds.txt",
        [(f"q{q}", q // 5) for q in QUERIES],
    )
    assert len(nofluke.compare(folder, metric="rr", by=str(kinds)).to_dict()["parts"]) == 2
    parts = nofluke.compare(folder, metric=["ndcg@3", "ap"]).to_dict()["parts"]
    assert [part["name"] for part in parts] == ["ndcg@3", "ap"]
    assert nofluke.gate(folder, metric="rr", candidate="good", baseline="poor", margin=0.5)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (run("good") + run("good")[:1], "document miss1 twice"),
        ([*run("good"), ("q1", "Q0", "d")], "good.txt, line 49"),
        (run("good", [77]), "none of the queries of good"),
    ],
)
def test_faulty_runs_are_refused(folder, rows, message):
    write(folder / "good.txt", rows)
    with pytest.raises(NoflukeError, match=message):
        nofluke.compare(folder, metric="rr")


def test_without_the_extra_the_error_gives_the_command(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "ir_measures", None)
    with pytest.raises(NoflukeError, match=r"pip install '\.\[ranking\]'"):
        nofluke.compare(folder, metric="rr")
