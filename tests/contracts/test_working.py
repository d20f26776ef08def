"""For every design and test, the working ends in the result's own figure."""

import pytest
from contracts import layouts
from contracts.catalogue import COMMANDS
from schema_checks import validator

from nofluke.designs import analysis_of


def topics(result):
    found = {}
    for step in result.explain().steps:
        found.setdefault(step["topic"], []).append(step)
    return found


def value(steps, name):
    (found,) = (step["value"] for step in steps if step["name"] == name)
    return found


def entries(name):
    return [pytest.param(entry, id=str(entry)) for entry in COMMANDS if entry.name == name]


def assert_pairs_worked(result):
    found = topics(result)
    for pair in result.pairs[:3]:
        steps = found[f"{pair.a} against {pair.b}"]
        assert value(steps, "Estimate") == pair.difference
        assert value(steps, "p") == pair.pvalue
        assert steps[-1]["value"] == pair.adjusted_pvalue
        assert pair.verdict in steps[-1]["formula"]


@pytest.mark.parametrize("entry", entries("compare"))
def test_every_test_of_every_design(entry):
    comparison = getattr(entry.ordinary, "_comparison", None)
    if comparison is None or not comparison.pairs:
        assert entry.ordinary.explain().steps
        return
    assert_pairs_worked(entry.ordinary)
    if not {"test", "bayes"} & entry.options.keys():
        for test in analysis_of(comparison.study, comparison.settings).tests()[1:]:
            baseline = comparison.study.models[0] if test.needs_baseline else None
            options = {"test": test.name, "baseline": baseline, "margin": None}
            assert_pairs_worked(entry.on(layouts.SCORES, **options))


@pytest.mark.parametrize("entry", entries("gate"))
def test_gates(entry):
    check = entry.ordinary.to_dict()["checks"][-1]
    assert entry.ordinary.explain().steps[-1]["value"] == check["pass_pvalue"]


@pytest.mark.parametrize("entry", {entry.name: entry for entry in COMMANDS}.values(), ids=str)
def test_the_working_is_added_only_when_asked_for(entry):
    plain, explained = entry.ordinary, entry.on(layouts.SCORES, explain=True)
    assert explained.to_dict() == plain.to_dict() | {"steps": plain.explain().steps}
    validator(entry.name).validate(explained.to_dict())
    assert plain.explain() in str(explained)
    for form in ("text", "markdown", "latex"):
        assert "Working" in explained.render(form)
        assert "Working" not in plain.render(form)


@pytest.mark.parametrize("entry", entries("plan"))
def test_plans(entry):
    assert entry.ordinary.explain().steps[-1]["value"] == entry.ordinary.n_needed


@pytest.mark.parametrize("entry", entries("interval"))
def test_intervals(entry):
    result = entry.ordinary
    assert [step["value"] for step in result.explain().steps[-2:]] == [result.low, result.high]


@pytest.mark.parametrize("entry", entries("anova"))
def test_analyses_of_variance(entry):
    result = entry.ordinary
    figures = [term.deciding_pvalue for term in result.terms] + [result.post_hoc[0].pairs[0].pvalue]
    assert [steps[-1]["value"] for steps in topics(result).values()] == figures
