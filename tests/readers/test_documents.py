"""Nested JSON, lists of ids and timings."""

import pytest
from shared_data import shared
from typed_tables import codes

import nofluke
from nofluke.core.errors import NoflukeError
from nofluke.readers import read

SCORES = {"svm": 0.75, "knn": 0.25}
TASKS = ("iris", "wine", "glass")
IDS = [f"repo__repo-{n}" for n in range(12)]


def estimates(path, **options):
    return {model.name: model.estimate for model in nofluke.compare(path, **options).models}


def test_a_record_for_each_model_and_task(save):
    folder = save(
        {
            f"{m}/{t}.json": {"version": "1", "test": {"cos": {"rho": s}, "dot": {"rho": 0}}}
            for m, s in SCORES.items()
            for t in TASKS
        }
    )
    assert estimates(folder, score="test.cos.rho") == estimates(folder, score="cos.rho") == SCORES
    with pytest.raises(NoflukeError, match=r"Did you mean 'test.cos.rho' or 'test.dot.rho'"):
        estimates(folder, score="rho")


def test_records_for_each_split_below_a_folder_for_each_revision(save):
    files = {
        f"{m}/{m[::-1]}/{t}.json": {
            "task_name": t,
            "scores": {"test": [{"main_score": s, "f1": 0}], "dev": [{"main_score": 0, "f1": 0}]},
        }
        for m, s in SCORES.items()
        for t in TASKS
    }
    folder = save({**files, "svm/mvs/model_meta.json": {"n_parameters": 5}})
    assert estimates(folder, score="main_score", where={"split": "test"}) == SCORES
    assert codes(read(folder)) == ["files_left_out"]


@pytest.mark.parametrize(
    "document",
    [
        lambda s: dict.fromkeys(TASKS, s),
        lambda s: {task: {"acc": s} for task in TASKS},
        lambda s: {"date": "today", "scores": dict.fromkeys(TASKS, s)},
        lambda s: {
            "results": {t: {"acc": s} for t in TASKS},
            "config": {"model": "hf"},
            "versions": dict.fromkeys(TASKS, 1),
        },
        lambda s: {"meta": {"v": 1}, "data": {"rows": [{"task": t, "acc": s} for t in TASKS]}},
    ],
)
def test_tasks_in_a_file_for_each_model(document, save):
    folder = save({f"{model}.json": document(score) for model, score in SCORES.items()})
    assert (estimates(folder), nofluke.compare(folder).design) == (SCORES, "datasets")


@pytest.mark.parametrize(("names", "guessed"), [(TASKS, True), (("seed1", "seed2"), False)])
def test_models_in_a_file_for_each_unit(names, guessed, save):
    folder = save({f"{name}.json": SCORES for name in names})
    assert read(folder).labels("model").names == ("knn", "svm")
    assert codes(read(folder)) == ["paths_taken_as_roles"] * guessed


@pytest.mark.parametrize(
    "document",
    [
        lambda k: {item: n < k for n, item in enumerate(IDS)},
        lambda k: {item: {"resolved": n < k} for n, item in enumerate(IDS)},
        lambda k: {
            "total": 99,
            "resolved_ids": IDS[:k],
            "unresolved_ids": IDS[k:-1],
            "error_ids": IDS[-1:],
            "incomplete_ids": ["other"],
            "unremoved_images": ["image"],
        },
    ],
)
def test_outcomes_in_a_file_for_each_model(document, save):
    folder = save({"svm.json": document(9), "knn.json": document(3)})
    assert (estimates(folder), nofluke.compare(folder).design) == (SCORES, "items")


def test_a_frame_saved_by_columns_in_each_file(save):
    frame = {"task": dict(enumerate(TASKS)), "result": {0: 0.5, 1: 0.25, 2: 1}}
    table = read(save({"svm.json": frame, "knn.json": frame}))
    assert table.numbers("result").tolist() == [0.5, 0.25, 1] * 2


def test_lists_of_only_what_was_solved(save):
    files = {"svm/r.json": {"resolved": IDS[:9]}, "knn/r.json": {"resolved": IDS[:3]}}
    assert codes(read(save(files))) == ["unsolved_items_unknown"]
    files["knn/r.json"]["submitted"] = IDS
    assert (estimates(save(files)), codes(read(save(files)))) == (SCORES, [])


def test_a_leaderboard_of_records(save):
    board = {m: {"link": "x", "pass@1": {"a": 0, "a+": s}, "size": 7} for m, s in SCORES.items()}
    assert estimates(save({"t.json": board}), score="a+", n=100) == SCORES
    assert read(board).columns == ("model", "pass@1.a", "pass@1.a+")


def test_rows_that_are_not_read_are_named(save):
    table = read(save({"t.json": {"v": 1, "runs": [{"a": 1}, {"a": 2}], "best": [{"a": 2}]}}))
    assert (len(table), table.caveats[0].message[-7:]) == (2, "'best'.")


def hyperfine(**commands):
    results = [
        {"command": name, "mean": 0, "stddev": 0, "times": [1, 2, 6], "exit_codes": codes}
        for name, codes in commands.items()
    ]
    return {"results": results}


def test_a_failed_commands_timings_do_not_count(save):
    path = save({"t.json": hyperfine(a=[0, 0, 0], b=[0, 0, None])})
    assert list(estimates(path).items()) == [("b", 1.5), ("a", 3)]
    assert "1 of 3 runs of 'b'" in read(path).caveats[0].message
    with pytest.raises(NoflukeError, match="3 of 3 runs of 'b' failed"):
        read(save({"t.json": hyperfine(a=[0, 0, 0], b=[1, 1, 1])}))


def benchmarks(means, has_data):
    stats = [
        {"mean": mean, "stddev": 0.125, "rounds": 3}
        | ({"data": [mean - 0.125, mean, mean + 0.125]} if has_data else {})
        for mean in means.values()
    ]
    return {"benchmarks": [{"name": n, "stats": s} for n, s in zip(means, stats, strict=True)]}


def test_a_benchmarks_summary_gives_the_same_test_as_its_timings(save):
    runs, summary = (nofluke.compare(save({"t.json": benchmarks(SCORES, has)})) for has in (1, 0))
    assert (runs.design, summary.design, summary.models[0].name) == ("runs", "summaries", "knn")
    assert runs.pairs[0].pvalue == pytest.approx(summary.pairs[0].pvalue)


def test_files_of_benchmarks_are_versions_of_one_suite(save):
    files = {f"{m}.json": benchmarks(dict.fromkeys(TASKS, s), True) for m, s in SCORES.items()}
    assert list(estimates(save(files)).items()) == [("knn", 0.25), ("svm", 0.75)]


@pytest.mark.parametrize(
    ("case", "options", "first", "mean"),
    [
        ("trec_eval_q", {"score": "AP"}, "sdm", 0.258627),
        ("mteb_sts_json", {"score": "test.cos_sim.spearman"}, "all-mpnet-base-v2", 0.805314),
        ("hyperfine_1brc", {}, "lucretiel", 11.5544),
    ],
)
def test_public_files(case, options, first, mean):
    best = nofluke.compare(shared(f"corpus/{case}"), **options).models[0]
    assert (first in best.name, best.estimate) == (True, pytest.approx(mean, rel=1e-5))
