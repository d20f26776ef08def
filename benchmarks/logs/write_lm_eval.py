"""Run lm-evaluation-harness's dummy model on local tasks. cases.json lists what it printed."""

import json
import os
import random
from pathlib import Path

os.environ |= {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HOME": str(Path.cwd() / "hf")}

import lm_eval
import yaml
from lm_eval.loggers import EvaluationTracker
from lm_eval.tasks import TaskManager

TASKS = Path("tasks").absolute()
CASES = []


def metric(name, aggregation="mean", higher_is_better=True):
    return {"metric": name, "aggregation": aggregation, "higher_is_better": higher_is_better}


def task(name, size, functions="", **config):
    rng = random.Random(name)
    docs = [
        {
            "q": f"{name} {i}?",
            "gold": rng.randrange(2),
            "word": rng.choice(["lol", "lo", "lo", "x"]),
        }
        for i in range(size)
    ]
    data = TASKS / f"{name}.jsonl"
    data.write_text("\n".join(map(json.dumps, docs)))
    config = {
        "task": name,
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(data)}},
        "test_split": "test",
        "doc_to_text": "Q: {{q}}",
        **config,
    }
    (TASKS / f"{name}.yaml").write_text(yaml.safe_dump(config) + functions)


def write_tasks():
    TASKS.mkdir()
    choice = {
        "output_type": "multiple_choice",
        "doc_to_choice": ["no", "yes"],
        "doc_to_target": "gold",
        "metric_list": [metric("acc")],
    }
    task("small", 20, **choice)
    task("large", 80, **choice)
    text = {"doc_to_target": "word", "generation_kwargs": {"until": ["."]}}
    filters = [
        {"name": name, "filter": [{"function": "regex", "regex_pattern": pattern}, first]}
        for name, pattern in (("strict", "(lol)"), ("loose", "(lo)"))
        for first in [{"function": "take_first"}]
    ]
    task("filtered", 40, **text, metric_list=[metric("exact_match")], filter_list=filters)
    task("plain", 30, **text, metric_list=[metric("exact_match")])
    (TASKS / "own.py").write_text(
        "from statistics import fmean\n"
        "def placed(values):\n"  # RULER's own module needs transformers
        "    return fmean(value for value in values if value != -1)\n"
        "def by_length(doc, results):\n"
        "    score = float(doc['word'] == results[0])\n"
        "    return {'4096': -1.0, '8192': score} if doc['gold'] else {'4096': score}\n"
        "def hit(doc, results):\n"
        "    return {'hit': float(doc['word'] == results[0])}\n"
        "def percent(values):\n"
        "    return 100 * sum(values) / len(values)\n"
    )
    entry = "- {{metric: '{}', aggregation: !function own.{}, higher_is_better: true}}\n".format
    lengths = entry("4096", "placed") + entry("8192", "placed")
    head = "process_results: !function own.{}\nmetric_list:\n".format
    task("lengths", 60, head("by_length") + lengths, **text)
    task("custom", 40, head("hit") + entry("hit", "percent"), **text)
    for name, weighted in (("by_size", True), ("equally", False)):
        mean = {"metric": "acc", "weight_by_size": weighted}
        group = {"group": name, "task": ["small", "large"], "aggregate_metric_list": [mean]}
        (TASKS / f"{name}.yaml").write_text(yaml.safe_dump(group))


def run(output, tasks, arguments="pretrained=a", seed=0, **options):
    """As the harness's own command does."""
    tracker = EvaluationTracker(output_path=output)
    results = lm_eval.simple_evaluate(
        model="dummy",
        model_args=arguments,
        tasks=tasks,
        task_manager=TaskManager(include_path=str(TASKS), include_defaults=False),
        evaluation_tracker=tracker,
        random_seed=seed,
        bootstrap_iters=0,
        **options,
    )
    samples = results.pop("samples")
    tracker.save_results_aggregated(results=results, samples=samples)
    for name in results["configs"]:
        tracker.save_results_samples(task_name=name, samples=samples[name])
    return results["results"]


def case(name, path, figures, **options):
    own = {"name": name, "paths": [path], "figures": figures, "options": options}
    CASES.append({"tool": "lm-eval", "unit": "item", **own})


def accuracies(runs, name="large"):
    return [results[name]["acc,none"] for results in runs]


def main():
    write_tasks()
    runs = [
        run("named/out.json", ["large"], f"pretrained={m}", seed) for seed, m in enumerate("ab", 1)
    ]
    case("Two models, `--output_path out.json`", "named", accuracies(runs))
    runs = [run("shots", ["by_size"], seed=k, num_fewshot=k) for k in (0, 2)]
    case("0 and 2 shots, a group weighted by size", "shots", accuracies(runs, "by_size"))
    runs = [run("bos", ["large"], f"pretrained=a,add_bos_token={k}", k + 1) for k in (0, 1)]
    case("With and without a first token", "bos", accuracies(runs))
    runs = [run("again", ["large"], seed=k, batch_size=k) for k in (1, 2)]
    case("Two seeds of one model (their mean)", "again", [sum(accuracies(runs)) / 2])
    runs = [run("equal", ["equally"], seed=3)]
    case("A group that weighs tasks equally", "equal", accuracies(runs, "equally"))

    results = run("filters", ["filtered", "plain"])
    for name in ("strict", "loose"):
        figure = results["filtered"][f"exact_match,{name}"]
        case(f"Filter `{name}`", "filters", [figure], where={"task": "filtered", "filter": name})
    both = (40 * figure + 30 * results["plain"]["exact_match,none"]) / 70
    case("A filter, and a task without it (by size)", "filters", [both], where="filter=loose")
    results = run("lengths", ["lengths"])["lengths"]
    case("RULER's −1 placeholders", "lengths", [results["4096,none"]], score="4096")
    case("A metric that only some items have", "lengths", [results["8192,none"]], score="8192")
    case("A custom aggregation", "custom", [run("custom", ["custom"])["custom"]["hit,none"]])
    Path("cases.json").write_text(json.dumps(CASES))


if __name__ == "__main__":
    main()
