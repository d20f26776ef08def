import pytest
from click.testing import CliRunner
from typed_tables import columns, refusal, study

import nofluke
from nofluke.cli import main
from nofluke.columns.direction import direction_of
from nofluke.core.errors import NoflukeError

LOWER = """
loss, val_loss, Test Error, testRMSE, brier_score, mean rank, FID ↓, IGD+, GD, EER, FPR, LPIPS,
hallucination_rate, edit_distance, EditDistance, toxicity, crossentropy, cross-entropy, HD95,
WQL, false_positive_rate, negative log likelihood, latency_ms, seconds per step, minDCF,
Fehlerrate, KL-div, toxicity_score, cost per token, eval/valloss
"""
HIGHER = """
neg_log_loss, reciprocal_rank, f1, loss ↑, score, test_score, HV, AP, nDCG@10, tokens/s,
samples_per_second, recall@FPR=1%, test.cos_sim.spearman, hallucination_free_rate,
log_likelihood, Elo, rank correlation, main_score
"""
ZETA = "model,seed,zeta; a,1,.5; a,2,.6; a,3,.55; b,1,.1; b,2,.2; b,3,.15"


def names(text):
    return [name.strip() for name in text.split(",")]


@pytest.mark.parametrize("name", names(LOWER))
def test_names_for_which_lower_is_better(name):
    assert direction_of(name, "results.csv") == (False, True)


@pytest.mark.parametrize("name", names(HIGHER))
def test_names_for_which_higher_is_better(name):
    assert direction_of(name, "errors.csv") == (True, True)


@pytest.mark.parametrize(
    ("name", "higher"),
    [
        *(
            (name, True)
            for name in ("gloss", "terror", "franken", "maestro", "zeta_score", "value")
        ),
        *((name, True) for name in ("toxicity_f1", "attack_success_rate", "refusal_rate")),
        ("similarity_loss", False),
    ],
)
def test_names_that_leave_a_guess(name, higher):
    assert direction_of(name, "results.csv") == (higher, False)


def test_a_name_that_points_both_ways_is_refused():
    with pytest.raises(NoflukeError, match="higher_is_better=False"):
        direction_of("accuracy_loss", "")


def test_the_file_speaks_where_the_column_does_not():
    assert direction_of("metric", "results-Dice.csv") == (True, True)
    assert direction_of("value", "test_errors.csv") == (False, False)
    assert direction_of("zeta", "accuracy.csv") == (True, False)


def test_a_value_in_a_column_of_metrics_names_the_score():
    rows = (f"{m},{s},{k},{s}.5" for m in "ab" for s in (1, 2) for k in ("HV", "IGD+"))
    table = ";".join(["model,seed,MetricName,MetricValue", *rows])
    for options in ({"where": "MetricName=IGD+"}, {"score": "igd+"}):
        found = study(table, **options)
        assert (found.score, found.higher_is_better, found.guesses) == ("IGD+", False, ())


def test_a_guess_is_in_the_headline_until_it_is_settled():
    guessed = nofluke.compare(columns(ZETA))
    assert guessed.answer.endswith(", if higher is better.")
    assert guessed.to_dict()["guesses"] == [
        {"about": "direction", "taken": "higher", "remedy": "--direction zeta=higher"}
    ]
    assert "That higher is better was assumed." in guessed.render("html")
    for direction in ("zeta=lower", {"Zeta": "lower"}):
        settled = nofluke.compare(columns(ZETA), direction=direction, strict=True)
        assert (settled.best, settled.to_dict()["guesses"]) == (("b",), [])
        assert "if " not in settled.answer
    gate = nofluke.gate(columns(ZETA), candidate="a", baseline="b", margin=0.01)
    assert gate.answer.endswith(", if higher is better.")


def test_a_callable_has_no_known_direction():
    table = {"label": [0, 1] * 10, "a": [0, 1] * 10, "b": [0, 0] * 10}
    result = nofluke.compare(table, metric=lambda y, p: (y == p).mean(), resamples=200)
    assert "if higher is better" in result.answer


def test_strict_refuses_a_guess():
    gate = "gate - --candidate a --baseline b --margin 0.01 --strict"
    done = CliRunner().invoke(main, gate, input=ZETA.replace("; ", "\n"))
    assert done.exit_code == 2
    assert "--direction zeta=higher" in done.stderr.splitlines()[-1]


def test_each_score_has_its_own_direction():
    table = columns(ZETA) | {"eta": columns(ZETA)["zeta"]}
    gate = nofluke.gate(
        table,
        candidate="a",
        baseline="b",
        margin=0.01,
        score=["zeta", "eta"],
        direction=["zeta=higher", "eta=lower"],
    )
    assert [check["outcome"] for check in gate.to_dict()["checks"]] == ["pass", "fail"]


@pytest.mark.parametrize(
    ("direction", "words"),
    [
        ("zetta=lower", "called 'zeta'"),
        ("zeta=down", "lower or higher"),
        (["zeta=lower", "zeta=higher"], "both ways"),
    ],
)
def test_a_direction_is_never_ignored(direction, words):
    assert words in refusal(ZETA, direction=direction)
