"""Names that hold both a model and a task."""

import polars as pl
import pytest
from typed_tables import codes

import nofluke

LEADS = {"resnet": 0.125, "vit": 0.0}
TASKS = {"cifar10": 0.25, "mnist": 0.75, "svhn": 0.5}
ENVIRONMENTS = dict(zip(("Ant-v4", "Maze_Large-v0", "Pusher-v5"), TASKS.values(), strict=True))
MEANS = {"resnet": 0.625, "vit": 0.5}
SEEDS = (1, 2, 3)


def scores(pattern, tasks=TASKS, leads=LEADS):
    return {
        pattern.format(model=model, task=task, seed=seed): level + lead + (seed - 2) / 64
        for model, lead in leads.items()
        for task, level in tasks.items()
        for seed in SEEDS
    }


def write(folder, scores, text="accuracy\n{0}\n"):
    for name, score in scores.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text.format(score))
    return folder


def means(data, **options):
    return {model.name: model.estimate for model in nofluke.compare(data, **options).models}


@pytest.mark.parametrize(
    "pattern",
    [
        "{model}_{task}_seed{seed}.csv",
        "{task}-{model}-seed{seed}.csv",
        "results_{model}_{task}/seed_{seed}/metrics.csv",
    ],
)
def test_files(tmp_path, pattern):
    result = nofluke.compare(write(tmp_path, scores(pattern)))
    assert (result.design, means(tmp_path)) == ("datasets", MEANS)
    assert "paths_taken_as_roles" in codes(result)


@pytest.mark.parametrize(
    "pattern",
    [
        "{model}_{task}_seed{seed}/progress.csv",
        "{model}/{task}_{seed}/progress.csv",
        "{task}__{model}__{seed}__170000000{seed}/progress.csv",
    ],
)
def test_training_logs_on_environments(tmp_path, pattern):
    write(tmp_path, scores(pattern, ENVIRONMENTS), "step,reward\n1,0\n2,0.1\n3,{0}\n")
    assert means(tmp_path) == MEANS
    assert means(tmp_path, where="task=Ant-v4") == {"resnet": 0.375, "vit": 0.25}


def test_a_column_of_run_names():
    runs = scores("{model}_{task}_seed{seed}")
    assert means({"Name": list(runs), "accuracy": list(runs.values())}) == MEANS


@pytest.mark.parametrize("dataset", ["task", ["task"]])
def test_the_guess_can_be_stated(tmp_path, dataset):
    write(tmp_path, scores("{model}_{task}_seed{seed}.csv"))
    assert means(tmp_path, dataset=dataset, strict=True) == MEANS


@pytest.mark.parametrize("options", [{"model": "file"}, {"baseline": "vit_svhn"}])
def test_options_that_use_the_whole_names_keep_them(tmp_path, options):
    write(tmp_path, scores("{model}_{task}_seed{seed}.csv"))
    assert means(tmp_path, **options)["resnet_mnist"] == 0.875


def test_versions_and_sizes_are_no_tasks(tmp_path):
    write(tmp_path, scores("{model}_{task}_seed{seed}.csv", {"base-v1": 0.25, "large-v2": 0.5}))
    assert len(means(tmp_path)) == 4


def test_models_trained_on_several_data_sets_and_tested_on_one(tmp_path):
    for number, name in enumerate(scores("{model}_{task}.csv")):
        items = {"id": [f"q{i}" for i in range(30)], "correct": [i > number for i in range(30)]}
        pl.DataFrame(items).write_csv(tmp_path / name)
    assert len(means(tmp_path)) == 6


def test_one_model_on_several_tasks_is_a_question(tmp_path):
    write(tmp_path, scores("{model}_{task}_seed{seed}.csv", leads={"resnet": 0}))
    with pytest.raises(nofluke.NoflukeError, match="one model on several tasks"):
        nofluke.compare(tmp_path)


def test_ids_of_text_within_tasks_are_items():
    rows = [
        {"model": model, "dataset": task, "id": f"q{i}", "correct": int(i >= wrong)}
        for model, wrong in (("a", 5), ("b", 10))
        for task in TASKS
        for i in range(20)
    ]
    assert means(pl.DataFrame(rows)) == {"a": 0.75, "b": 0.5}
    assert nofluke.compare(pl.DataFrame(rows)).design == "items"


@pytest.mark.parametrize("versions", [("small-v2", "large-v2"), ("Base-v1", "Chat-v1")])
def test_versions_in_a_training_log_are_no_tasks(tmp_path, versions):
    runs = scores("{model}-{task}_seed{seed}.csv", dict.fromkeys(versions, 0.5))
    assert len(means(write(tmp_path, runs, "step,accuracy\n1,0\n2,0.1\n3,{0}\n"))) == 4


def test_sources_of_pretraining_are_no_tasks(tmp_path):
    sources = dict.fromkeys(("imagenet", "coco", "scratch"), 0.5)
    assert len(means(write(tmp_path, scores("{model}_{task}_seed{seed}.csv", sources)))) == 6


@pytest.mark.parametrize("models", [("svm", "knn"), ("A", "B")])
def test_variants_of_data_sets_hold_no_models(models):
    names = [f"{task}_{kind}" for task in TASKS for kind in ("clean", "noisy")]
    wide = pl.DataFrame({"name": names, models[0]: [0.5, 0.25] * 3, models[1]: [0.75, 0.5] * 3})
    long = wide.unpivot(index="name", variable_name="arch", value_name="accuracy")
    for table in (wide, long.rename({"name": "experiment"})):
        assert means(table) == dict(zip(models, (0.375, 0.625), strict=True))


def test_a_blank_column_of_names():
    table = pl.DataFrame({"name": pl.Series([None] * 3, dtype=pl.String), "a": SEEDS, "b": SEEDS})
    assert means(table, design="runs", only=["a", "b"]) == {"a": 2, "b": 2}
