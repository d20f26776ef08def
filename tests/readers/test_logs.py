import gzip
import json
import zipfile
import zlib

import numpy as np
import pytest
import zstandard
from scipy import stats
from shared_data import shared

import nofluke
from nofluke.core.errors import NoflukeError
from nofluke.core.limits import Limit
from nofluke.readers import read


def codes(table):
    return {caveat.code for caveat in table.caveats}


def harness(folder, model, scores, *, hour=1, task="t", arguments="", config=None, recorded=None):
    """`scores` holds each line's own fields; doc_id counts from 0 unless it is among them."""
    time = f"2025-01-01T0{hour}-00-00.000000"
    lines = [
        {"doc_id": i, "doc": {"topic": i // 2}, "doc_hash": f"h{own.get('doc_id', i)}", **own}
        for i, own in enumerate(scores)
    ]
    (folder / f"samples_{task}_{time}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    summary = {
        "results": {task: recorded or {}},
        "configs": {task: config or {}},
        "higher_is_better": {task: {"acc": True, "ter": False}},
        "config": {"model_args": arguments},
        "model_name": model,
    }
    (folder / f"results_{time}.json").write_text(json.dumps(summary))


def test_harness_items_are_paired_by_id(tmp_path):
    harness(tmp_path, "a", [{"ter": 1}, {"ter": 0}], recorded={"ter,none": 0.5})
    harness(tmp_path, "b", [{"doc_id": 1, "ter": 0}, {"doc_id": 0, "ter": 1}], hour=2)
    table = read(tmp_path)
    assert sorted(table.frame["model", "item", "ter"].rows()) == [
        (model, item, 1 - item) for model in "ab" for item in (0, 1)
    ]
    assert (table.hints.higher_is_better, table.caveats) == ({"ter": False}, ())
    assert table.find("topic") == "doc.topic"
    assert read(sorted(tmp_path.glob("results*"))).frame.equals(table.frame)


def test_harness_items_with_different_hashes_are_refused(tmp_path):
    harness(tmp_path, "a", [{"acc": 1}])
    harness(tmp_path, "b", [{"acc": 1, "doc_hash": "other"}], hour=2)
    with pytest.raises(NoflukeError, match=r"Item 0 of t .* hashes differ"):
        read(tmp_path)


@pytest.mark.parametrize("is_named", [True, False])
def test_harness_filters_need_one_option(tmp_path, is_named):
    lines = [
        {"doc_id": item, "acc": float(item < right)} | ({"filter": name} if is_named else {})
        for name, right in (("strict", 1), ("loose", 3))
        for item in range(4)
    ]
    harness(tmp_path, "a", lines, config={"filter_list": [{"name": "strict"}, {"name": "loose"}]})
    with pytest.raises(NoflukeError, match=r"'filter': 'loose'} or .*'filter': 'strict'"):
        nofluke.compare(tmp_path)
    assert (
        nofluke.compare(tmp_path, where="filter=loose").to_dict()["models"][0]["estimate"] == 0.75
    )


def test_harness_reruns_are_samples_but_checkpoints_are_models(tmp_path):
    for hour, arguments in enumerate(["revision=1,batch_size=1", "revision=1", "revision=2"]):
        harness(tmp_path, "a", [{"acc": 1}], hour=hour, arguments=arguments)
    expected = [("a (revision=1)", 1), ("a (revision=1)", 2), ("a (revision=2)", 1)]
    assert read(tmp_path).frame["model", "sample"].rows() == expected
    for results in tmp_path.glob("results*"):
        results.unlink()
    assert len(read(tmp_path).labels("model").names) == 3


def names(path):
    return set(read(path).labels("model").names)


def estimates(path, **options):
    return {model.name: model.estimate for model in nofluke.compare(path, **options).models}


def right(count, total=10, metric="acc", **fields):
    return [{"doc_id": i, metric: float(i < count), **fields} for i in range(total)]


def edit(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


@pytest.mark.parametrize(
    ("one", "other", "word"),
    [
        ({"config": {"doc_to_text": "Q:"}}, {"config": {"doc_to_text": "Think"}}, "doc_to_text=Q:"),
        ({"arguments": "add_bos_token=True"}, {}, "add_bos_token=True"),
        ({"arguments": {"kv_cache_dtype": "fp8"}}, {}, "kv_cache_dtype=fp8"),
        ({"config": {"metadata": {"version": 2}}}, {}, "version=2"),
        ({"config": {"generation_kwargs": {"top_p": 0.5}}}, {}, "top_p=0.5"),
    ],
)
def test_harness_runs_that_can_answer_differently_are_models(tmp_path, one, other, word):
    harness(tmp_path, "m", right(8, prompt_hash="x"), **one)
    harness(tmp_path, "m", right(4, prompt_hash="y"), hour=2, **other)
    found = estimates(tmp_path)
    assert (found.pop(f"m ({word})"), *found.values()) == pytest.approx((0.8, 0.4))


def test_harness_prompts_part_runs_only_on_the_items_that_they_share(tmp_path):
    for hour, (total, prompt) in enumerate([(10, "x"), (5, "x"), (10, "y")]):
        harness(tmp_path, "m", right(4, total, prompt_hash=prompt), hour=hour)
    assert names(tmp_path) == {"m (prompts=1)", "m (prompts=2)"}


def test_the_seed_of_the_examples_names_a_model_only_where_nothing_else_does(tmp_path):
    def run(hour, shots, seed):
        harness(tmp_path, "m", right(4), hour=hour, config={"num_fewshot": shots})
        edit(max(tmp_path.glob("results*")), config={"fewshot_seed": seed})

    run(1, 0, 1)
    run(2, 5, 1)
    assert names(tmp_path) == {"m (num_fewshot=0)", "m (num_fewshot=5)"}
    run(3, 5, 2)
    assert "m (fewshot_seed=2, num_fewshot=5)" in names(tmp_path)


def test_credentials_and_addresses_in_memory_are_not_settings(tmp_path):
    for hour in (1, 2):
        config = {"doc_to_text": f"<function ask at 0x7f{hour}>"}
        arguments = f"token=t{hour},api_key=k{hour},seed={hour}"
        harness(tmp_path, "m", right(4), hour=hour, arguments=arguments, config=config)
    assert names(tmp_path) == {"m"}


def test_the_tasks_of_one_run_stay_one_model(tmp_path):
    for hour, prompt in enumerate("AB"):
        for task in "tu":
            harness(tmp_path, "m", right(4), hour=hour, task=task)
        configs = {"t": {"doc_to_text": prompt}, "u": {"doc_to_text": "its own"}}
        edit(max(tmp_path.glob("results*")), configs=configs)
    assert estimates(tmp_path).keys() == {"m (doc_to_text=A)", "m (doc_to_text=B)"}


def test_other_weights_are_another_model_even_on_another_task(tmp_path):
    for hour, task in enumerate("tu"):
        harness(tmp_path, "m", right(4), hour=hour, task=task, arguments=f"revision={hour}")
    assert names(tmp_path) == {"m (revision=0)", "m (revision=1)"}


@pytest.mark.parametrize("name", ["eval_2025-01-01T01-00-00.000000.json", "summary.json"])
def test_harness_results_are_found_under_any_stem(tmp_path, name):
    harness(tmp_path, "a", right(4, metric="ter"), recorded={"ter,none": 0.4})
    results = next(tmp_path.glob("results*")).rename(tmp_path / name)
    for path in (tmp_path, results, *tmp_path.glob("samples*")):
        assert (names(path), read(path).hints.higher_is_better) == ({"a"}, {"ter": False})


def test_a_filter_belongs_to_its_task(tmp_path):
    for hour, (model, gsm, trivia) in enumerate([("a", 7, 2), ("b", 5, 9)]):
        lines = right(gsm, filter="strict") + right(10, filter="loose")
        harness(tmp_path, model, lines, hour=hour, task="gsm")
        harness(tmp_path, model, right(trivia, filter="trim"), hour=hour + 2, task="trivia")
    assert estimates(tmp_path, where="filter=strict") == pytest.approx({"a": 0.45, "b": 0.7})
    assert estimates(tmp_path, where="task=trivia") == pytest.approx({"a": 0.2, "b": 0.9})
    for where in (None, "filter=trim"):
        with pytest.raises(NoflukeError, match=r"'loose'.* or .*'strict'"):
            nofluke.compare(tmp_path, where=where)


def test_a_placeholder_that_the_harness_skips_is_no_score(tmp_path):
    lines = [{"4096": score} for score in (1, 1, 1, 0)] + [{"4096": -1, "8192": s} for s in (1, 0)]
    harness(tmp_path, "a", lines, recorded={"4096,none": 0.75, "8192,none": 0.5})
    assert [estimates(tmp_path, score=name)["a"] for name in ("4096", "8192")] == [0.75, 0.5]
    assert not codes(read(tmp_path))
    harness(tmp_path, "a", [{"acc": score} for score in (1, 1, 1, -1)], recorded={"acc,none": 0.5})
    assert estimates(tmp_path) == {"a": 0.5}


@pytest.mark.parametrize(("figure", "said"), [(5 / 14, 0), (0.55, 1)])
def test_a_group_that_weighs_its_tasks_equally_is_remarked(tmp_path, figure, said):
    harness(tmp_path, "a", right(4, 4), task="t")
    harness(tmp_path, "a", right(1, 10), task="u")
    results = {"g": {"acc,none": figure}}
    edit(next(tmp_path.glob("results*")), results=results, group_subtasks={"g": ["t", "u"]})
    message = "(0.55 in the log, 0.3571 here). The group weighs its tasks equally"
    assert [message in caveat.message for caveat in read(tmp_path).caveats] == [True] * said


def test_harness_metrics_that_are_not_averages_are_not_scores(tmp_path):
    line = {"acc": 1, "perplexity": -2.5, "bleu": ["a", "b"], "f1": [1, 0]}
    harness(tmp_path, "a", [line], recorded={"acc,none": 0.5})
    table = read(tmp_path)
    assert table.hints.scores == ("acc",)
    assert table.frame["label", "prediction"].rows() == [(1, 0)]
    assert codes(table) == {"metric_left_out", "log_mismatch"}


def test_a_score_covers_only_the_tasks_that_record_it(tmp_path):
    harness(tmp_path, "a", [{"acc": 1}, {"acc": 0}])
    harness(tmp_path, "a", [{"ter": 1}], task="u", hour=2)
    result = nofluke.compare(tmp_path, score="acc").to_dict()
    assert result["n"] == 2
    assert "tasks_left_out" in [caveat["code"] for caveat in result["caveats"]]


def inspect_log(values, *, status="success", task_id="1", created="2025", ids=None):
    spec = {"task": "t", "task_id": task_id, "created": created, "model": "m"}
    samples = [
        {"id": i, "epoch": 1, "input": "q", "metadata": {"topic": i % 2}, "messages": []}
        | ({"error": {"message": "x"}} if value == "error" else {})
        | {"scores": {} if value is None else {"s": {"value": "I" if value == "error" else value}}}
        for i, value in enumerate(values)
    ]
    spec["dataset"] = {"sample_ids": ids}
    return {"version": 2, "status": status, "eval": spec, "samples": samples}


def write_eval(path, log, *, zstd=False, finished=True):
    members = {f"samples/{sample['id']}_epoch_1.json": sample for sample in log["samples"]}
    members["_journal/start.json"] = {"eval": log["eval"]}
    if finished:
        members["summaries.json"] = [{**s, "invalidation": None} for s in log["samples"]]
        members["header.json"] = {key: log[key] for key in log if key != "samples"}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_STORED if zstd else zipfile.ZIP_DEFLATED) as out:
        for name, member in members.items():
            raw = json.dumps(member).encode()
            out.writestr(
                name, b"".join(map(zstandard.compress, (raw[:9], raw[9:]))) if zstd else raw
            )
            if zstd:  # two frames, stored, and then declared for what they are
                info = out.getinfo(name)
                info.compress_type, info.file_size, info.CRC = 93, len(raw), zlib.crc32(raw)


@pytest.mark.parametrize("form", ["json", "deflate", "zstd", "journal"])
def test_inspect_scores_and_gaps(tmp_path, form):
    values = ["C", "P", "I", "N", True, "No", "0.25", 3, "error", None, float("nan")]
    log = inspect_log(values, status="cancelled", ids=list(range(12)))
    if form == "json":
        (tmp_path / "log.json").write_text(json.dumps(log, indent=2))
    else:
        write_eval(tmp_path / "log.eval", log, zstd=form == "zstd", finished=form != "journal")
    table = read(tmp_path)
    np.testing.assert_array_equal(table.numbers("s"), [1, 0.5, 0, 0, 1, 0, 0.25, 3, *[np.nan] * 4])
    assert codes(table) == {"unfinished_log", "unscored_samples"}
    assert "1 errored, 1 never run and 2 unscored" in table.caveats[1].message
    assert table.labels(table.find("topic")).names == ("0", "1")


def test_inspect_mappings_are_several_scores_and_other_values_are_refused(tmp_path):
    write_eval(tmp_path / "a.eval", inspect_log([{"right": "C", "grade": "B", "parts": [1, 0]}]))
    table = read(tmp_path)
    assert table.numbers("s.right").tolist() == [1]
    for name in ("s.grade", "s.parts"):
        with pytest.raises(NoflukeError, match=r"a.eval, sample 0.*not a number"):
            table.numbers(name)


def test_an_inspect_retry_replaces_its_first_attempt(tmp_path):
    write_eval(tmp_path / "b.eval", inspect_log(["C", "error"], status="error"))
    write_eval(tmp_path / "a.eval", inspect_log(["C", "I"], created="2026"))
    table = read(tmp_path)
    assert (table.numbers("s").tolist(), codes(table)) == ([1, 0], {"log_left_out"})


def figures(**metrics):
    return {"scores": [{"name": "s", "scorer": "s", "metrics": metrics}]}


@pytest.mark.parametrize(
    ("change", "word"),
    [
        ({"config": {"token_limit": 9}}, "token_limit=9"),
        ({"task_version": 2}, "task_version=2"),
        ({"model_roles": {"grader": {"model": "judge"}}}, "grader=judge"),
        ({"scorers": [{"name": "s", "options": {"numeric": True}}]}, "numeric=true"),
        ({"model_generate_config": {"top_p": 0.5, "max_connections": 3}}, "top_p=0.5"),
    ],
)
def test_inspect_logs_that_can_answer_differently_are_models(tmp_path, change, word):
    log = inspect_log("CCCI")
    write_eval(tmp_path / "a.eval", log)
    write_eval(tmp_path / "b.eval", log | {"eval": log["eval"] | change | {"task_id": "2"}})
    assert names(tmp_path) == {f"m ({word})", f"m ({word.partition('=')[0]}=default)"}


def test_inspect_prompts_name_the_models(tmp_path):
    for prompt, grades in (("Brief", "CIII"), ("Think", "CCCI")):
        plan = {"steps": [{"solver": "system_message", "params": {"template": prompt}}]}
        write_eval(
            tmp_path / f"{prompt}.eval", inspect_log(grades, task_id=prompt) | {"plan": plan}
        )
    assert estimates(tmp_path) == {"m (template=Think)": 0.75, "m (template=Brief)": 0.25}


def test_a_rescored_log_replaces_its_original(tmp_path):
    for stem, grades in (("a", "IIII"), ("a-scored", "CIII"), ("a-scored-1", "CCCI")):
        write_eval(tmp_path / f"{stem}.eval", inspect_log(grades))
        assert read(tmp_path).numbers("s").sum() == grades.count("C")
    (tmp_path / "a-scored.eval").rename(tmp_path / "mended.eval")
    with pytest.raises(NoflukeError, match="nothing says which is the correction"):
        read([tmp_path / "a.eval", tmp_path / "mended.eval"])


def test_shards_are_not_counted_beside_the_log_that_merges_them(tmp_path):
    whole = inspect_log("CCCI", task_id="2")
    whole["eval"]["shards"] = {"ledger": [{"log": "part.eval"}]}
    write_eval(tmp_path / "whole.eval", whole)
    write_eval(tmp_path / "part.eval", inspect_log("CC"))
    assert len(read(tmp_path)) == 4


def test_declared_clusters_are_used(tmp_path):
    log = inspect_log("C" * 15 + "I" * 5)
    for sample in log["samples"]:
        sample["metadata"] = {"story": sample["id"] // 5, "topic": sample["id"] // 2}
    results = figures(stderr={"value": 0.25, "params": {"cluster": "story"}})
    write_eval(tmp_path / "a.eval", log | {"results": results})
    declared = nofluke.compare(tmp_path)
    assert (declared.to_dict()["unit"], declared.to_dict()["n"]) == ("cluster", 4)
    assert declared.models == nofluke.compare(tmp_path, cluster="story").models
    assert nofluke.compare(tmp_path, cluster="topic").to_dict()["n"] == 10
    other = inspect_log("CCI", task_id="2")
    other["eval"]["task"] = "unclustered"
    write_eval(tmp_path / "b.eval", other)
    assert nofluke.compare(tmp_path).to_dict()["n"] == 4 + 3


def test_scored_errors_count_and_invalidated_samples_do_not(tmp_path):
    log = inspect_log(["C", "error", "C"]) | {"invalidated": True}
    log["eval"]["config"] = {"score_on_error": True}
    log["samples"][2]["invalidation"] = {"author": "a"}
    write_eval(tmp_path / "a.eval", log)
    table = read(tmp_path)
    np.testing.assert_array_equal(table.numbers("s"), [1, 0, np.nan])
    assert "(1 invalidated)" in table.caveats[0].message


@pytest.mark.parametrize(("metric", "figure", "said"), [("accuracy", 0.75, 0), ("f1", 0.6, 1)])
def test_an_inspect_figure_that_is_not_the_mean_is_remarked(tmp_path, metric, figure, said):
    results = figures(stderr={"value": 0.25}, **{metric: {"value": figure}})
    write_eval(tmp_path / "a.eval", inspect_log("CCCI") | {"results": results})
    notes = [caveat.message for caveat in read(tmp_path).caveats]
    assert ["(0.6 in the log, 0.75 here)" in note for note in notes] == [True] * said


def test_bad_archives_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "a.eval"
    write_eval(path, inspect_log([None]))
    with pytest.raises(NoflukeError, match="No sample has a score"):
        read(path)
    with monkeypatch.context() as patch:
        patch.setattr("nofluke.readers.archive.UNPACKED_BYTES", Limit(9, "unpacked bytes", ""))
        with pytest.raises(NoflukeError, match="past the limit"):
            read(path)
    path.write_bytes(path.read_bytes()[:99])
    with pytest.raises(NoflukeError, match="not a readable archive"):
        read(path)


@pytest.mark.parametrize(
    ("folder", "score", "recorded"),
    [
        ("inspect/popularity_3models", "match", [0.52, 0.57, 0.66]),
        ("inspect/popularity_3models_5epochs/logs.json", "match", [0.6, 0.66, 0.7]),
        ("inspect/edge", "match", [2 / 3]),
        ("inspect/zstd", "match", [0.75]),
        ("lm_eval/asdiv", "acc", [0.92]),
        ("lm_eval/negotiationtom", "acc", [0.525]),
        ("lm_eval/negotiationtom", "exact_match", [0.2]),
    ],
)
def test_scores_equal_those_recorded_in_public_logs(folder, score, recorded):
    table = read(shared(f"data/logs/{folder}")).scored_by(score)
    models = table.labels("model").codes
    means = np.bincount(models, table.numbers(score)) / np.bincount(models)
    assert sorted(means) == pytest.approx(recorded)
    assert "log_mismatch" not in codes(table)


@pytest.mark.parametrize("keep", [False, True])
def test_gzipped_logs_are_read_once(tmp_path, keep):
    for name in ("harness", "inspect"):
        (tmp_path / name).mkdir()
    harness(tmp_path / "harness", "a", [{"acc": 1}, {"acc": 0}])
    (tmp_path / "inspect/log.json").write_text(json.dumps(inspect_log(["C", "I"])))
    for folder in tmp_path.iterdir():
        plain = read(folder).frame
        for file in list(folder.iterdir()):
            file.with_name(f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes()))
            if not keep:
                file.unlink()
        assert read(folder).frame.equals(plain)


def test_one_model_gets_its_interval_and_metadata_can_cluster_it(tmp_path):
    log = inspect_log(["C"] * 15 + ["I"] * 5)
    for sample in log["samples"]:
        sample["metadata"] = {"topic": sample["id"] // 5}
    write_eval(tmp_path / "a.eval", log)
    (model,) = nofluke.compare(tmp_path).models
    wilson = stats.binomtest(15, 20).proportion_ci(method="wilson")
    assert (model.estimate, model.low, model.high) == pytest.approx((0.75, *wilson))
    clustered = nofluke.compare(tmp_path, cluster="topic").to_dict()
    assert (clustered["unit"], clustered["n"]) == ("cluster", 4)
    assert clustered["models"][0]["low"] < model.low
