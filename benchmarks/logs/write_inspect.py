"""Run Inspect's mock model on local tasks. cases.json lists the figures that it printed."""

import json
import os
import random
from pathlib import Path

os.environ |= {"INSPECT_DISPLAY": "none", "XDG_DATA_HOME": str(Path.cwd() / "data")}

import inspect_ai
from inspect_ai import Epochs, Task
from inspect_ai.dataset import Sample
from inspect_ai.log import ProvenanceData, invalidate_samples, read_eval_log, write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, accuracy, grouped, includes, match, mean, scorer, stderr
from inspect_ai.solver import generate, solver, system_message

CASES = []


def mock(name, seed):
    rng = random.Random(seed)

    def answer(*_):
        output = ModelOutput.from_content(name, rng.choice(["yes", "yes", "no", "yes, or no"]))
        output.usage = ModelUsage()  # or Inspect would fetch a tokeniser to count with
        return output

    return get_model(f"mockllm/{name}", custom_outputs=answer, memoize=False)


@solver
def crash():
    async def solve(state, generate):
        if state.sample_id % 4 == 0:
            raise RuntimeError("crashed")
        return state

    return solve


@scorer(metrics={"right": [accuracy()], "length": [mean()]})
def parts():
    async def score(state, target):
        said = state.output.completion
        return Score(value={"right": said == target.text, "length": len(said)})

    return score


def run(folder, model="a", seed=0, prompt="Be brief", steps=(), task=None, **options):
    samples = [
        Sample(id=i, input=f"Q{i}", target="yes", metadata={"story": f"s{int(i**0.6)}"})
        for i in range(1, 41)
    ]
    steps = [system_message(prompt), *steps, generate()]
    own = Task(name="qa", dataset=samples, solver=steps, **({"scorer": match()} | (task or {})))
    (log,) = inspect_ai.eval(own, model=mock(model, seed), log_dir=folder, max_samples=1, **options)
    return log


def case(name, path, logs, metric="accuracy", unit="item", **options):
    figures = [log.results.scores[0].metrics[metric].value for log in logs]
    own = {"name": name, "paths": [path], "figures": figures, "options": options}
    CASES.append({"tool": "Inspect", "unit": unit, **own})


def main():
    logs = [run("two"), run("two", "b", 1, log_format="json")]
    case("Two models, `.eval` and `.json`", "two", logs)
    case("Two system messages", "prompts", [run("prompts"), run("prompts", seed=1, prompt="Think")])
    case("Two token limits", "limits", [run("limits", seed=k, token_limit=99 * k) for k in (1, 2)])
    case("Three epochs", "epochs", [run("epochs", epochs=3)])
    case("Epochs reduced by `max`", "max", [run("max", epochs=Epochs(3, "max"))])
    metrics = [accuracy(), stderr(cluster="story")]
    case("Declared clusters", "story", [run("story", task={"metrics": metrics})], unit="cluster")
    metrics = [grouped(accuracy(), "story", all="groups")]
    case("Groups weighted equally", "groups", [run("groups", task={"metrics": metrics})], "all")
    logs = [run("parts", task={"scorer": parts()})]
    case("A score that is a mapping", "parts", logs, score="parts.right")

    failing = {"steps": [crash()], "fail_on_error": False}
    case("Unscored errors", "errors", [run("errors", **failing)], missing="drop")
    case("Scored errors", "scored", [run("scored", **failing, score_on_error=True)])

    log = read_eval_log(run("rescored").location)
    again = inspect_ai.score(log, includes(), action="overwrite", model=mock("a", 0))
    write_eval_log(again, log.location.replace(".eval", "-scored.eval"))
    case("Rescored, beside its original", "rescored", [again])

    log = read_eval_log(run("invalid").location)
    uuids = [sample.uuid for sample in log.samples[:7]]
    write_eval_log(invalidate_samples(log, uuids, ProvenanceData(author="benchmark")), log.location)
    case("Invalidated samples", "invalid", [log], missing="drop")
    Path("cases.json").write_text(json.dumps(CASES))


if __name__ == "__main__":
    main()
