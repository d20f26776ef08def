"""Text metrics, against sacrebleu and jiwer."""

import json
import sys
from itertools import product

import jiwer
import numpy as np
import polars as pl
import pytest
import sacrebleu
from shared_data import shared

import nofluke
from nofluke import NoflukeError

WORDS = "the cat dog sat ran on under a mat tree quickly, slowly and then home."


def texts(count=24, seed=0):
    rng, words = np.random.default_rng(seed), WORDS.split()
    truth = [rng.choice(words, rng.integers(5, 12)) for _ in range(count)]

    def noisy(rate):
        changed = (np.where(rng.random(len(t)) < rate, rng.choice(words, len(t)), t) for t in truth)
        return [" ".join(line[rng.integers(2) :]) for line in changed]

    return {"ref": list(map(" ".join, truth)), "a": ["", *noisy(0.1)[1:]], "b": noisy(0.4)}


def written(folder, files):
    for name, lines in files.items():
        (folder / f"{name}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder


def estimates(result):
    return {model["name"]: model["estimate"] for model in result.to_dict()["models"]}


PEERS = {
    "bleu": lambda lines, *truths: sacrebleu.corpus_bleu(lines, truths).score,
    "chrf": lambda lines, *truths: sacrebleu.corpus_chrf(lines, truths).score,
    "ter": lambda lines, *truths: sacrebleu.corpus_ter(lines, truths).score,
    "wer": lambda lines, truth: jiwer.wer(truth, lines),
    "cer": lambda lines, truth: jiwer.cer(truth, lines),
}


def expected(metric, files, *others):
    return pytest.approx({m: PEERS[metric](files[m], files["ref"], *others) for m in "ab"}, 1e-12)


@pytest.mark.parametrize("metric", PEERS)
def test_scores_are_the_peers(tmp_path, metric):
    files = texts()
    result = nofluke.compare(written(tmp_path, files), metric=metric)
    assert estimates(result) == expected(metric, files)
    assert result.pairs[0].a == "a"


@pytest.mark.parametrize("metric", ["bleu", "chrf", "ter"])
def test_several_references(tmp_path, metric):
    files = texts() | {"second": texts()["b"][:9] + texts(seed=1)["b"][9:]}
    labels = [written(tmp_path, files) / "ref.txt", tmp_path / "second.txt"]
    result = nofluke.compare(tmp_path, labels=labels, metric=metric)
    assert estimates(result) == expected(metric, files, files["second"])
    assert "nrefs:2" in result.to_dict()["signature"]


def test_bleu_is_smoothed_as_in_sacrebleu(tmp_path):
    files = {"ref": ["a b c d e", "f g h"], "a": ["a b x d e", "f y h"], "b": ["x", ""]}
    result = nofluke.compare(written(tmp_path, files), metric="bleu")
    assert estimates(result) == expected("bleu", files)


def test_the_pvalue_counts_every_swap(tmp_path):
    files = texts(7, seed=3)
    gaps = []
    for swaps in product((0, 1), repeat=7):
        one, other = ([files["ab"[s ^ side]][i] for i, s in enumerate(swaps)] for side in (0, 1))
        gaps.append(PEERS["bleu"](one, files["ref"]) - PEERS["bleu"](other, files["ref"]))
    pair = nofluke.compare(written(tmp_path, files), metric="bleu").pairs[0]
    assert pair.pvalue == pytest.approx(np.mean(np.abs(gaps) >= abs(gaps[0]) - 1e-9))
    assert (pair.low > 0) == (pair.pvalue <= 0.05)


@pytest.mark.parametrize(("metric", "key"), [("bleu", "BLEU"), ("chrf", "chrF2"), ("wer", "WER")])
def test_wmt_gives_the_recorded_scores_and_pvalues(metric, key):
    folder = shared("data/text")
    known = json.loads(shared("reference/peer_answers.json").read_text())
    systems = [folder / "Online-B.de", folder / "JDExploreAcademy.de"]
    result = nofluke.compare(systems, labels=folder / "ref.de", metric=metric)
    scores = {path.stem: known[path.name][key]["score"] for path in systems}
    assert estimates(result) == pytest.approx(scores, rel=1e-13)
    if p := known[systems[1].name][key].get("p_paired_ar"):
        assert result.pairs[0].pvalue == pytest.approx(p, abs=3 * np.sqrt(2 * p / 10_000))


def test_a_file_against_its_copy_gives_one(tmp_path):
    files = texts()
    result = nofluke.compare(written(tmp_path, files | {"b": files["a"]}), metric="bleu")
    assert (result.pairs[0].pvalue, result.pairs[0].verdict) == (1, "inconclusive")


def test_files_of_different_lengths_are_refused_by_name(tmp_path):
    files = texts()
    with pytest.raises(NoflukeError, match=r"b\.txt has 23 lines.*has 24"):
        nofluke.compare(written(tmp_path, files | {"b": files["b"][1:]}), metric="bleu")


@pytest.mark.parametrize("form", ["utt{0:03} {1}", "{1} (spk_{0})"], ids=["Kaldi", "sclite"])
def test_ids_pair_the_lines_and_are_no_words(tmp_path, form):
    files = texts()
    named = {name: [form.format(*each) for each in enumerate(own)] for name, own in files.items()}
    result = nofluke.compare(written(tmp_path, named | {"b": named["b"][::-1]}), metric="wer")
    assert estimates(result) == expected("wer", files)


def test_sentences_ask_for_a_metric_and_are_not_matched_exactly(tmp_path):
    files = texts()
    long = pl.DataFrame(files).unpivot(["a", "b"], index="ref")
    long.columns = ["reference", "model", "prediction"]
    systems = [written(tmp_path, files) / "a.txt", tmp_path / "b.txt"]
    for data, more in [(tmp_path, {}), (systems, {"labels": tmp_path / "ref.txt"}), (long, {})]:
        with pytest.raises(NoflukeError, match="bleu"):
            nofluke.compare(data, **more)


def test_columns_of_text(tmp_path):
    files = texts()
    wide = pl.DataFrame({"id": range(24), "source": ["ein Satz"] * 24, **files})
    long = wide.unpivot(["a", "b"], index=["id", "ref"], variable_name="system", value_name="hyp")
    wide.write_csv(tmp_path / "wide.csv")
    (tmp_path / "own").mkdir()
    for name in "ab":
        own = wide.select(text="ref", pred_text=name)
        own.write_ndjson(tmp_path / "own" / f"{name}.jsonl")
    for data in (tmp_path / "wide.csv", long, tmp_path / "own"):
        assert estimates(nofluke.compare(data, metric="wer")) == expected("wer", files)
    apart = nofluke.compare({m: files[m] for m in "ab"}, labels=files["ref"], metric="wer")
    assert estimates(apart) == expected("wer", files)


def test_documents_and_speakers_are_clusters(tmp_path):
    files, groups = texts(), [f"doc{line // 3}" for line in range(24)]
    written(tmp_path, files | {"docs": groups})
    by_file = nofluke.compare(tmp_path, metric="chrf", cluster=str(tmp_path / "docs.txt"))
    by_column = nofluke.compare(files | {"speaker": groups}, metric="chrf", cluster="speaker")
    assert (by_file.to_dict()["unit"], by_file.to_dict()["n"]) == ("cluster", 8)
    assert by_file.pairs[0].pvalue == by_column.pairs[0].pvalue


def test_gates_and_several_metrics(tmp_path):
    written(tmp_path, texts())
    assert nofluke.gate(tmp_path, metric="bleu", candidate="a", baseline="b", margin=5)
    parts = nofluke.compare(tmp_path, metric=["bleu", "wer"]).to_dict()["parts"]
    assert [part["higher_is_better"] for part in parts] == [True, False]


def test_chinese_gets_its_own_tokeniser(tmp_path):
    files = {"ref": ["今天天气很好", "我们去公园散步"], "a": ["今天天气很好", "我们去公园"]}
    written(tmp_path, files | {"b": ["今天很好", "他们去公园散步"]})
    peer = sacrebleu.corpus_bleu(files["a"], [files["ref"]], tokenize="zh").score
    assert estimates(nofluke.compare(tmp_path, metric="bleu"))["a"] == pytest.approx(peer)
    with pytest.raises(NoflukeError, match="cer"):
        nofluke.compare(tmp_path, metric="wer")


def test_without_the_extra_the_error_gives_the_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sacrebleu", None)
    with pytest.raises(NoflukeError, match=r"pip install '\.\[text\]'"):
        nofluke.compare(written(tmp_path, texts()), metric="bleu")


def test_ids_in_only_some_files_are_refused(tmp_path):
    files = texts()
    files["ref"] = [f"utt{number} {line}" for number, line in enumerate(files["ref"])]
    with pytest.raises(NoflukeError, match="ids in every file"):
        nofluke.compare(written(tmp_path, files), metric="wer")


def test_each_system_may_have_a_folder_with_a_copy_of_the_references(tmp_path):
    files = texts()
    for name in "ab":
        (tmp_path / name).mkdir()
        written(tmp_path / name, {"hyp": files[name], "ref": files["ref"]})
    result = nofluke.compare(tmp_path, metric="wer")
    assert estimates(result) == expected("wer", files)
    assert [guess["about"] for guess in result.to_dict()["guesses"]] == ["labels"]


def test_systems_are_never_their_own_references(tmp_path):
    written(tmp_path, {f"{name}.target": texts()[name] for name in "ab"})
    with pytest.raises(NoflukeError, match="needs the references"):
        nofluke.compare(tmp_path, metric="bleu")
