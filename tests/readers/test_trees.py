"""What files' and folders' names say, and that nothing is pooled or passed over unsaid."""

import pytest
from typed_tables import codes

import nofluke
from nofluke.readers import read

SCORES = {"svm": 0.75, "knn": 0.25}
TASKS = ("iris", "wine", "glass")
GUESS = "paths_taken_as_roles"


def estimates(path, **options):
    return {model.name: model.estimate for model in nofluke.compare(path, **options).models}


@pytest.mark.parametrize(
    ("pattern", "design", "guesses"),
    [
        ("{model}/{task}.csv", "datasets", 1),
        ("{model}/{model}_{task}.csv", "datasets", 1),
        ("{model}/seed_{n}/results.csv", "runs", 0),
        ("seed_{n}/{model}.csv", "runs", 0),
        ("{model}_seed{n}.csv", "runs", 0),
        ("{model}/2024-01-0{n}.csv", "runs", 1),
        ("2024-01-0{n}/{model}.csv", "runs", 1),
        ("{model}/{n}/results.csv", "runs", 1),
        ("{model}/fold{n}.csv", "folds", 0),
        ("dataset={task}/model={model}/r.csv", "datasets", 0),
    ],
)
def test_each_level_that_varies_is_a_column(pattern, design, guesses, save):
    folder = save(
        {
            pattern.format(model=model, task=task, n=n): f"acc\n{score + (n - 2) * score / 8}\n"
            for model, score in SCORES.items()
            for n, task in enumerate(TASKS, start=1)
        }
    )
    assert estimates(folder) == SCORES
    assert (nofluke.compare(folder).design, codes(read(folder))) == (design, [GUESS] * guesses)


def test_a_folder_for_each_task(save):
    files = {f"{t}/{m}.json": {"acc": s} for m, s in SCORES.items() for t in TASKS}
    assert "pass --model folder --dataset file" in read(save(files)).caveats[0].message
    assert estimates(save(files)) == SCORES
    assert estimates(save(files), model="file", dataset="folder") == SCORES
    folder = save({name: {**own, "our_task": name.split("/")[0]} for name, own in files.items()})
    assert (estimates(folder), codes(read(folder))) == (SCORES, [])


def test_folders_that_only_group_models(save):
    text = "dataset,acc\nx,1\ny,2\n"
    folder = save(dict.fromkeys(["old/svm.csv", "old/knn.csv", "ours/net.csv"], text))
    assert set(estimates(folder)) == {"svm", "knn", "net"}


def test_round_numbers_are_not_seeds(save):
    text = "dataset,acc\nx,1\ny,2\n"
    folder = save({f"{model}/{size}/r.csv": text for model in SCORES for size in (32, 64)})
    assert len(estimates(folder)) == 4


def rows(model, score, key="dataset", units=TASKS):
    return f"model,{key},acc\n" + "".join(f"{model},{unit},{score}\n" for unit in units)


def test_files_that_all_give_one_name_to_different_models(save):
    folder = save({f"{model}.csv": rows("net", score) for model, score in SCORES.items()})
    assert (estimates(folder), codes(read(folder))) == (SCORES, [GUESS])


def test_files_that_a_model_column_pools_are_named(save):
    files = {"a.csv": ("x", 1, "seed", "12"), "b.csv": ("x", 2, "seed", "34"), "c.csv": ("y", 3)}
    (caveat,) = read(save({name: rows(*own) for name, own in files.items()})).caveats
    assert (caveat.code, caveat.message[:17]) == ("files_pooled", "The files a and b")


def test_files_that_their_own_columns_tell_apart_need_no_note(save):
    folder = save({f"{m}_{t}.csv": rows(m, s, units=[t]) for m, s in SCORES.items() for t in TASKS})
    assert (read(folder).columns, codes(read(folder))) == (("model", "dataset", "acc"), [])


def test_a_file_named_after_another_model(save):
    table = read(save({"svm.csv": rows("knn", 1), "knn.csv": rows("svm", 2)}))
    assert codes(table) == ["file_misnamed"]


def test_a_tables_own_column_called_file(save):
    folder = save({f"{m}.csv": f"file,acc\na.png,{s}\nb.png,{s}\n" for m, s in SCORES.items()})
    assert estimates(folder, item="file") == SCORES


def test_files_passed_over_are_named(save):
    files = {f"{model}.csv": rows(model, score) for model, score in SCORES.items()}
    others = dict.fromkeys(["net.txt", "config.json", "README.md", "plot.png"], "x")
    (caveat,) = read(save(files | others)).caveats
    assert caveat.message.startswith("Not read: config.json and net.txt.")
