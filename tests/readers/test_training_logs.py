"""Learning curves as training tools write them."""

import sys

import numpy as np
import polars as pl
import pytest
from typed_tables import refusal, study

from nofluke.columns.run_names import models_and_runs
from nofluke.readers import read

RUNS = [(model, seed) for model in ("a2c", "ppo") for seed in (1, 2, 3)]


def reward(model, seed, step):
    return step / 4 + seed + 10 * (model == "ppo")


def assert_read(path, **options):
    found = study(path, **options)
    assert found.models == ("a2c", "ppo")
    assert np.ravel(found.scores).tolist() == [reward(*run, 9) for run in RUNS]
    return found


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize(
    "name",
    [
        "{}_{}/progress.csv",
        "{}/{}/progress.csv",
        "{}/seed_{}/progress.csv",
        "{0}/{0}_Hopper-v4_{1}/progress.csv",
        "{}-s{}.csv",
        "{}_seed{}.log",
        "algo={},lr=0.1,seed={}/progress.csv",
        "train_21fe5_0000{1}_{1}_algo={0},seed={1}_2026-01-31_17-41-5{1}/progress.csv",
    ],
)
def test_stable_baselines(tmp_path, name):
    for run in RUNS:
        rows = (f"{reward(*run, i)},{i},{900 + i % 3},{2048 * i},0.001\n" for i in range(1, 10))
        header = "rollout/ep_rew_mean,time/iterations,time/fps,time/total_timesteps,train/lr\n"
        write(tmp_path / name.format(*run), header + "".join(rows))
    assert (
        assert_read(tmp_path, score="rollout/ep_rew_mean").roles["step"] == "time/total_timesteps"
    )


def test_a_run_logged_in_two_formats_is_one_run(tmp_path):
    for model, seed in RUNS:
        log = pl.DataFrame({"step": range(10), "reward": reward(model, seed, np.arange(10))})
        write(tmp_path / model / f"seed_{seed}/progress.csv", log.write_csv())
        write(tmp_path / model / f"seed_{seed}/progress.json", log.write_ndjson())
    assert "Not read: a2c/seed_1/progress.json" in assert_read(tmp_path).caveats[0].message


def test_runs_with_several_kinds_of_file_ask_for_one(tmp_path):
    for model, seed in RUNS:
        steps = np.array([*range(10), 9])  # the last is evaluated again
        log = pl.DataFrame({"step": steps, "eval_acc": reward(model, seed, steps)})
        folder = tmp_path / model / f"seed{seed}"
        write(folder / "all_results.json", '{"eval_acc": 1, "eval_runtime": 3}')
        write(folder / "checkpoint-5/state.json", log.head(5).write_json())
        write(folder / "state.json", log.write_json())
    assert refusal(tmp_path).endswith(f"Name one kind, as in {tmp_path}/*/*/state.json")
    assert_read(sorted(tmp_path.glob("*/*/state.json")))


def test_stable_baselines_evaluations(tmp_path):
    for model, seed in RUNS:
        (folder := tmp_path / model / f"seed_{seed}").mkdir(parents=True)
        returns = reward(model, seed, np.arange(10))[:, None] + [-3, 1, 2]
        steps, lengths = 500 * np.arange(1, 11), np.ones((10, 3))
        np.savez(folder / "evaluations.npz", timesteps=steps, results=returns, ep_lengths=lengths)
    assert assert_read(tmp_path).score == "reward"


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"weights": [1]}, "holds weights, and not the timesteps"),
        ({"timesteps": [1], "results": np.array([[{}]])}, "not a readable file of evaluations"),
        ({"timesteps": [1, 2], "results": [[1.0]]}, "not a readable file of evaluations"),
    ],
)
def test_other_arrays_are_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    assert message in refusal(tmp_path)


def test_lightnings_sparse_rows(tmp_path):
    for model, seed in RUNS:
        rows = (
            f"{i},{50 * i + 20},0.7,\n{i},{50 * i + 49},,{reward(model, seed, i)}\n"
            f"{i},{50 * i + 49},0.5,\n"
            for i in range(10)
        )
        folder = tmp_path / model / f"version_{seed}"
        write(folder / "metrics.csv", "epoch,step,train_loss,val_acc\n" + "".join(rows))
        write(folder / "hparams.yaml", "{}")
    assert "--score val_acc" in refusal(tmp_path)
    assert_read(tmp_path, score="val_acc")
    assert_read(tmp_path, score="val_acc", step="epoch", at=9)


def test_tensorboards_downloads_of_several_tags(tmp_path):
    for model, seed in RUNS:
        rows = [(1.7e9 + step, step, reward(model, seed, step)) for step in range(10)]
        log = pl.DataFrame(rows, schema=["Wall time", "Step", "Value"], orient="row")
        log.write_csv(tmp_path / f"run-{model}_{seed}-tag-reward.csv")
        log.with_columns(-pl.col("Value")).write_csv(tmp_path / f"run-{model}_{seed}-tag-loss.csv")
    assert "reward" in refusal(tmp_path)
    assert_read(tmp_path, where="tag=reward")


def chart(name):
    columns = {"global_step": range(10)}
    for run in RUNS:
        for metric in ("_step", "charts/return"):
            values = [
                reward(*run, step) if step % 4 != run[1] - 1 or step == 9 else None
                for step in range(10)
            ]
            columns |= {
                f"{name.format(*run)} - {metric}{end}": values for end in ("", "__MIN", "__MAX")
            }
    return pl.DataFrame(columns)


@pytest.mark.parametrize("name", ["{}_seed{}", "{}-{}", "{0}__{1}__170000000{1}"])
def test_a_chart_export(name):
    assert assert_read(chart(name)).score == "charts/return"
    assert_read(chart(name)[:, ::-1])


def test_a_chart_of_groups_or_single_runs_is_refused():
    assert "one run of" in refusal(chart("{}-{}00"))
    grouped = chart("Group: {}{}").with_columns(pl.col("^.*__MAX$") + 1)
    assert "Turn off grouping" in refusal(grouped)


def test_sizes_are_not_seeds():
    assert models_and_runs(["resnet_18", "resnet_50", "vgg_11", "vgg_16"]) is None


def write_events(folder, run, steps, part):
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.compat.proto.summary_pb2 import Summary
    from tensorboard.plugins.scalar.summary_v2 import scalar_pb
    from tensorboard.summary.writer.record_writer import RecordWriter

    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"events.out.tfevents.170000000{part}.host.0").open("wb") as file:
        for step in steps:
            value = reward(*run, step) * (part > 0)
            older = Summary(value=[Summary.Value(tag="eval/reward", simple_value=value)])
            summary = older if run[0] == "ppo" else scalar_pb("eval/reward", value)
            RecordWriter(file).write(Event(step=step, summary=summary).SerializeToString())


@pytest.mark.parametrize("name", ["{}_{}", "{}/seed_{}"])
def test_tensorboard_runs_that_resumed(tmp_path, name):
    for run in RUNS:
        write_events(tmp_path / name.format(*run), run, range(10), 0)
        write_events(tmp_path / name.format(*run), run, range(5, 10), 1)
    assert_read(tmp_path)
    assert "one run" in refusal(tmp_path / name.format(*RUNS[0]))


def test_a_damaged_event_file_is_named(tmp_path):
    for run in RUNS:
        write_events(tmp_path / "{}_{}".format(*run), run, range(10), 1)
    assert "unfinished_log" not in [caveat.code for caveat in read(tmp_path).caveats]
    (next(tmp_path.iterdir()) / "events.out.tfevents.1700000002.host.0").write_bytes(b"x" * 50)
    assert "last 50 bytes could not be read" in read(tmp_path).caveats[0].message


def test_tensorboard_is_an_extra(tmp_path, monkeypatch):
    write(tmp_path / "events.out.tfevents.1.host", "")
    monkeypatch.setitem(sys.modules, "tensorboard.util.tensor_util", None)
    assert "'tensorboard' extra" in refusal(tmp_path)


def test_what_only_one_model_logs_is_no_setting(tmp_path):
    for model, seed in RUNS:
        log = {"step": range(10), "reward": reward(model, seed, np.arange(10))}
        if model == "ppo":
            log["clip_range"] = [None, 0.2] * 5 if seed > 1 else [0.2, None] * 5
        write(tmp_path / model / f"seed_{seed}/progress.csv", pl.DataFrame(log).write_csv())
    assert assert_read(tmp_path, score="reward").caveats == ()


def test_runs_that_are_bare_lists_of_scores(tmp_path):
    curves = {run: reward(*run, np.arange(-10, 10)).tolist() for run in RUNS}
    nested = {"a2c": {}, "ppo": {}}
    for (model, seed), curve in curves.items():
        np.savetxt(tmp_path / f"{model}_seed{seed}.txt", curve)
        nested[model][f"seed_{seed}"] = curve
    assert "rows were taken as its steps" in assert_read(tmp_path).caveats[-1].message
    assert_read(nested)


@pytest.mark.parametrize("scores", [np.random.default_rng(0).normal(size=30), np.arange(30) > 9])
def test_scores_of_items_are_no_curves(tmp_path, scores):
    for model, seed in RUNS:
        np.savetxt(tmp_path / f"{model}_seed{seed}.txt", scores)
    assert "30 scores for model a2c" in refusal(tmp_path)
