"""The per-item outputs of EvalPlus, promptfoo and HELM, in the form that their sources write."""

import json

import pytest

import nofluke


def write(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))


def estimates(data, **options):
    return {m["name"]: m["estimate"] for m in nofluke.compare(data, **options).to_dict()["models"]}


@pytest.mark.parametrize("is_early", [False, True])
def test_evalplus_passes_a_sample_that_passes_both_sets_of_tests(tmp_path, is_early):
    both, base, plus = ("pass", "pass"), ("pass", "fail"), ("timeout", "pass")
    for name, samples in {"a": [both, base], "b": [plus, base]}.items():
        results = [
            {"task_id": "", "solution": "", "base_status": first, "plus_status": second}
            for first, second in samples
        ]
        if is_early:
            lists = [[[s[at].replace("pass", "success"), []] for s in samples] for at in (0, 1)]
            results = {"nfiles": 2, "base": lists[0], "plus": lists[1]}
        problems = {f"HumanEval/{i}": results for i in range(5)}
        write(tmp_path / f"{name}_eval_results.json", {"date": "", "hash": "", "eval": problems})
    assert estimates(tmp_path) == {"a": 0.5, "b": 0}
    assert estimates(tmp_path, score="base") == {"a": 1, "b": 0.5}
    assert estimates(tmp_path, metric="pass@2") == {"a": 1, "b": 0}


def promptfoo(columns, repeats=1):
    results = [
        {
            "promptIdx": column,
            "testIdx": test * repeats + repeat,
            "provider": {"id": provider, "label": ""},
            "prompt": {"raw": f"{prompt} {test}", "label": prompt},
            "testCase": {"vars": {"question": f"q{test}"}, "assert": []},
            "success": test < passes,
            "score": 0.5,
            "failureReason": 2 * (test == 9 and column == 0),
            "namedScores": {},
        }
        for column, (provider, prompt, passes) in enumerate(columns)
        for test in range(10)
        for repeat in range(repeats)
    ]
    return {"evalId": "eval-1", "results": {"version": 3, "results": results}, "config": {}}


def test_promptfoo_compares_providers_with_prompts_and_counts_a_repeated_test_once(tmp_path):
    columns = [("x", "short", 2), ("x", "long", 4), ("y", "short", 6)]
    write(path := tmp_path / "output.json", promptfoo(columns, repeats=3))
    assert estimates(path) == {"x / short": 0.2, "x / long": 0.4, "y / short": 0.6}
    result = nofluke.compare(path).to_dict()
    assert result["n"] == 10
    assert "errors_scored_zero" in {caveat["code"] for caveat in result["caveats"]}
    assert nofluke.compare(path, where="errored=false", missing="drop").to_dict()["n"] == 9


def test_promptfoo_files_of_one_provider_are_the_models(tmp_path):
    write(tmp_path / "before.json", promptfoo([("x", "p", 2)]))
    lines = promptfoo([("x", "p", 7)])["results"]["results"]
    (tmp_path / "after.jsonl").write_text("\n".join(map(json.dumps, lines[::-1])))
    assert estimates(tmp_path) == {"before": 0.2, "after": 0.7}


def test_helm_takes_the_unperturbed_test_instances_of_each_scenario(tmp_path):
    def entry(instance, name, mean, split="test", **more):
        stat = {"name": {"name": name, "split": split, **more}, "count": 1, "mean": mean}
        return {"instance_id": f"id{instance}", "train_trial_index": 0, "stats": [stat], **more}

    for model, right in {"org_a": 2, "org_b": 3}.items():
        for subject in ("anatomy", "law"):
            entries = [entry(i, "exact_match", float(i < right)) for i in range(4)]
            entries += [entry(i, "num_references", 4) for i in range(4)]
            entries += [entry(0, "exact_match", 0, perturbation={"name": "typos"})]
            entries += [entry(9, "exact_match", 0, split="valid")]
            folder = tmp_path / (name := f"mmlu:subject={subject},model={model}")
            write(folder / "per_instance_stats.json", entries)
            write(folder / "run_spec.json", {"name": name})
            write(folder / "stats.json", [entries[0]["stats"][0]])
    assert estimates(tmp_path) == {"org_a": 0.5, "org_b": 0.75}
    result = nofluke.compare(tmp_path).to_dict()
    assert result["n"] == 8
    assert "files_left_out" not in {caveat["code"] for caveat in result["caveats"]}
