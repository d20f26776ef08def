"""Ratings from battles: every layout gives one answer, and that answer is its peers'."""

import json
import math

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import special
from shared_data import shared
from typed_tables import codes, columns, refusal

import nofluke
from nofluke import NoflukeError, stats

ELO = 400 / math.log(10)


def votes(rows=300, models=4, seed=0, bias=0.0, wordiness=0.0):
    rng = np.random.default_rng(seed)
    first = rng.integers(models, size=rows)
    second = (first + rng.integers(1, models, size=rows)) % models
    lengths = rng.lognormal(5 + 0.3 * np.array([first, second]), 0.5)
    lead = (lengths[0] - lengths[1]) / lengths.sum(axis=0)
    won = rng.random(rows) < special.expit(0.4 * (second - first) + bias + wordiness * lead)
    return pl.DataFrame(
        {
            "a": [f"m{model}" for model in first],
            "b": [f"m{model}" for model in second],
            "y": np.where(rng.random(rows) < 0.2, 0.5, won),
            "len_a": lengths[0],
            "len_b": lengths[1],
            "lead": lead,
        }
    )


def words(first, second, tie):
    y = pl.col("y")
    sides = [each if isinstance(each, pl.Expr) else pl.lit(each) for each in (first, second, tie)]
    return pl.when(y == 1).then(sides[0]).when(y == 0).then(sides[1]).otherwise(sides[2])


def arena(frame, *more):
    return frame.select(*more, model_a="a", model_b="b", winner=words("model_a", "model_b", "tie"))


def ratings(data, **options):
    return {model.name: model.estimate for model in nofluke.compare(data, **options).models}


def size(result):
    return result.to_dict()["unit"], result.to_dict()["n"]


def design_matrix(frame, *extra):
    sides = [frame[side].to_dummies().to_numpy().astype(float) for side in "ab"]
    return np.column_stack([(sides[0] - sides[1])[:, 1:], *extra])


VOTES = votes()
A, B, Y = map(pl.col, "aby")
TALLIES = VOTES.group_by("a", "b").agg(w=(Y == 1).sum(), l=(Y == 0).sum(), t=(Y == 0.5).sum())
LAYOUTS = {
    "sides": VOTES.select(Left=A, Right=B, Winner=words("LEFT", "Right", "Draw")),
    "both bad": VOTES.select(model_a=A, model_b=B, winner=words("A", "B", "tie (bothbad)")),
    "names": VOTES.select(player1=A, player2=B, result=words(A, B, "draw")),
    "odd headers": VOTES.select(uno=A, due=B, winner=words(A, B, "tie")),
    "side's number": VOTES.select(generator_1=A, generator_2=B, preference=2 - Y),
    "share": VOTES.select(model_a=A, model_b=B, a_wins=Y),
    "the other's share": VOTES.select(model_a=A, model_b=B, prob_b=1 - Y),
    "signed": VOTES.select(model_a=A, model_b=B, outcome=2 * Y - 1),
    "chess": VOTES.select(White=A, Black=B, Result=words("1-0", "0-1", "1/2-1/2")),
    "judge's marks": VOTES.select(model_a=A, model_b=B, judgment=words("A>>B", "B>A", "A=B")),
    "opponent": VOTES.select(model=A, opponent=B, result=words("win", "loss", "draw")),
    "one-hot": VOTES.select(
        model_a=A, model_b=B, winner_model_a=Y == 1, winner_model_b=Y == 0, winner_tie=Y == 0.5
    ),
    "winner first": VOTES.select(winner=words(A, B, A), loser=words(B, A, B), tie=Y == 0.5),
    "points": VOTES.select(team_a=A, team_b=B, score_a=2 * Y + 3, score_b=pl.lit(4)),
    "tallies": TALLIES.select(model_a=A, model_b=B, wins_a="w", wins_b="l", ties="t"),
    "of a total": TALLIES.select(
        model=A, opponent=B, wins="w", draws="t", games=pl.sum_horizontal("w", "l", "t")
    ),
    "weighted": arena(VOTES).group_by(pl.all()).len("count"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_answer(layout):
    expected, found = nofluke.compare(arena(VOTES)), nofluke.compare(LAYOUTS[layout])
    assert size(found) == ("battle", 300)
    assert "totals_left_out" not in [caveat.code for caveat in found.caveats]
    for theirs, ours in zip(expected.pairs, found.pairs, strict=True):
        assert (ours.a, ours.b) == (theirs.a, theirs.b)
        assert (ours.low, ours.pvalue) == pytest.approx((theirs.low, theirs.pvalue))


def test_a_chain_has_its_odds_as_gaps():
    table = columns("model_a,model_b,wins_a,wins_b; p,q,9,1; q,r,7,3")
    found = ratings(table)
    assert found["p"] - found["q"] == pytest.approx(ELO * math.log(9))
    assert found["q"] - found["r"] == pytest.approx(ELO * math.log(7 / 3))
    assert np.mean(list(found.values())) == pytest.approx(1000)
    pair = nofluke.compare(table).to_dict()["pairs"][0]
    assert pair["win_probability"]["estimate"] == pytest.approx(0.9)
    mirrored = "model,opponent,wins,losses; p,q,9,1; q,p,1,9; q,r,7,3; r,q,3,7"
    matrix = "model,p,q,r; p,,9,0; q,1,,7; r,0,3,"
    for other in (mirrored, matrix):
        assert size(nofluke.compare(columns(other))) == ("battle", 20)
        assert ratings(columns(other)) == pytest.approx(found)


def test_public_votes():
    path = shared("data/battles/llmfao_crowd.csv")
    peers = json.loads(shared("reference/peer_answers.json").read_text())[path.name]
    result = nofluke.compare(path).to_dict()
    assert (result["unit"], result["n"], result["guesses"]) == ("cluster", 13, [])
    strengths = {model["name"]: (model["estimate"] - 1000) / ELO for model in result["models"]}
    assert strengths == pytest.approx(peers["log_strength"], abs=1e-9)
    bias = peers["first_position_log_odds"]["estimate"]
    assert result["position_bias"]["estimate"] == pytest.approx(bias)
    frame = pl.read_csv(path)
    plain = stats.bradley_terry(frame["left"], frame["right"], frame["winner"])
    ratios = plain.standard_errors / [peers["se_sandwich_hc0"][name] for name in plain.models]
    assert np.all((ratios > 1) & (ratios < 1.005))


def test_clustered_errors_are_those_of_statsmodels():
    frame, prompts = votes(4000), np.arange(4000) % 40
    fitted = sm.GLM(frame["y"].to_numpy(), design_matrix(frame), sm.families.Binomial())
    theirs = fitted.fit(cov_type="cluster", cov_kwds={"groups": prompts})
    ours = stats.bradley_terry(frame["a"], frame["b"], frame["y"], clusters=prompts)
    assert ours.log_strengths[1:] - ours.log_strengths[0] == pytest.approx(theirs.params)
    c = ours.covariance
    assert np.sqrt(c[0, 0] + c.diagonal() - 2 * c[0])[1:] == pytest.approx(theirs.bse, rel=0.01)


def test_controls_and_position_are_those_of_statsmodels():
    frame = votes(3000, bias=0.4, wordiness=2)
    lead, y = frame["lead"].to_numpy(), frame["y"].to_numpy()
    lead = lead / np.sqrt(np.mean(lead**2))
    plain, sided = (
        sm.GLM(y, design_matrix(frame, *extra), sm.families.Binomial()).fit(cov_type="HC0")
        for extra in ([lead], [lead, np.ones(3000)])
    )
    for table, name in ((arena(frame, "len_a", "len_b"), "len"), (arena(frame, "lead"), "lead")):
        result = nofluke.compare(table, control=name)
        gaps = [result.pair(f"m{model}", "m0").difference / ELO for model in (1, 2, 3)]
        assert gaps == pytest.approx(plain.params[:3])
        (control,), bias = (result.to_dict()[key] for key in ("controls", "position_bias"))
        assert [control["low"], control["high"]] == pytest.approx(plain.conf_int()[-1], abs=1e-3)
        assert [bias["low"], bias["high"]] == pytest.approx(sided.conf_int()[-1], abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_rows_and_of_sides_does_not_matter(seed):
    frame = votes(seed=seed).with_columns(prompt=pl.int_range(300) % 20)
    turned = frame.with_columns(a=B, b=A, y=1 - Y).sample(fraction=1, shuffle=True, seed=seed)
    first, second = (nofluke.compare(arena(each, "prompt")) for each in (frame, turned))
    assert size(first) == ("cluster", 20)
    assert [p.low for p in first.pairs] == pytest.approx([p.low for p in second.pairs])


def test_voters_can_be_the_clusters():
    frame = VOTES.with_columns(prompt=pl.int_range(300), voter=pl.int_range(300) % 7)
    table = arena(frame, "prompt", "voter")
    assert size(nofluke.compare(table)) == ("battle", 300)
    assert size(nofluke.compare(table, cluster="voter")) == ("cluster", 7)


def test_an_unknown_outcome_is_named():
    assert "'skip'" in refusal("left,right,winner; p,q,left; p,q,skip; q,p,tie")
    assert "'r'" in refusal("left,right,winner; p,q,p; p,q,r; q,r,r")
    assert "is not from 0 to 1" in refusal("left,right,result; p,q,0; p,q,7")
    with pytest.raises(NoflukeError, match="'skip'"):
        stats.bradley_terry(["p", "p"], ["q", "q"], ["left", "skip"])


def test_which_side_a_number_means_is_asked_or_said():
    table = VOTES.filter(Y != 0.5).select(model_a=A, model_b=B, winner=Y)
    assert "--first model_a (if 1 means that model_a won)" in refusal(table)
    first, second = (ratings(table, first=side) for side in ("model_a", "model_b"))
    assert first["m0"] - 1000 == pytest.approx(1000 - second["m0"])
    assert "outcome_guessed" in codes(nofluke.compare(table.rename({"winner": "outcome"})))


def test_models_that_are_called_like_sides():
    found = ratings(columns("model_a,model_b,winner; A,B,A; B,A,A; B,A,A; B,A,B"))
    assert found["A"] - found["B"] == pytest.approx(ELO * math.log(3))


def test_models_without_a_finite_rating_are_named():
    table = columns("left,right,wins,losses; p,q,5,3; q,r,2,6; top,p,4,0; x,y,1,2")
    result = nofluke.compare(table)
    assert {model.name for model in result.models} == {"p", "q", "r"}
    assert "top (won 4 of 4) never lost" in result.caveats[0].message
    assert "x (won 1 of 3) and y (won 2 of 3) cannot be linked" in result.caveats[0].message
    assert set(ratings(table, only=["x", "y"])) == {"x", "y"}
    with pytest.raises(NoflukeError, match="no finite ratings"):
        nofluke.gate(table, candidate="top", baseline="p", margin=10)


def test_blanks_and_lone_models():
    table = columns("left,right,winner; p,q,left; p,q,right; p,q,; p,p,left")
    assert "--missing drop" in refusal(table)
    result = nofluke.compare(table, missing="drop")
    assert (size(result)[1], len(result.to_dict()["left_out"])) == (2, 2)


def test_a_cycle_contradicts_the_ratings():
    cycle = columns("left,right,wins,losses; rock,saw,40,10; saw,paper,40,10; paper,rock,40,10")
    assert "record_contradicts_ratings" in codes(nofluke.compare(cycle))
    assert "record_contradicts_ratings" not in codes(nofluke.compare(arena(VOTES)))


def test_an_advantage_that_does_not_cancel_is_a_caveat():
    frame = votes(4000, bias=0.8)
    assert "position_bias" not in codes(nofluke.compare(arena(frame)))
    assert "position_bias" in codes(nofluke.compare(arena(frame.filter(B != "m1"))))


def test_a_gate_uses_all_battles():
    gate = nofluke.gate(arena(VOTES), candidate="m0", baseline="m3", margin=10).to_dict()
    difference = nofluke.compare(arena(VOTES)).pair("m0", "m3").difference
    assert (gate["outcome"], gate["checks"][0]["difference"]) == ("pass", pytest.approx(difference))


def test_battles_between_the_close_pair_are_the_cheapest():
    plan = nofluke.plan(arena(VOTES), difference=40, only=["m1", "m2"]).to_dict()
    (matchup,) = plan["matchups"]
    afresh = nofluke.plan(design="battles", difference=40).n_needed
    assert afresh == pytest.approx((2.8016 * 2 * ELO / 40) ** 2, abs=3)
    assert afresh / 2 < matchup["more_battles"] < min(afresh, plan["n_needed"] - 300)


def test_rates_without_counts_are_refused():
    assert "how many battles" in refusal("m,p,q,r; p,.5,.6,.7; q,.4,.5,.55; r,.3,.45,.5")


def test_predictions_are_no_battles():
    table = {"label": list("xyxyxyxy"), "model_a": list("xyxxxyyy"), "model_b": list("yxyyyxxx")}
    assert size(nofluke.compare(table)) == ("item", 8)


def test_a_gate_counts_the_candidates_blank_battles():
    is_lost = ((A == "m0") & (Y == 0)) | ((B == "m0") & (Y == 1))
    table = VOTES.select(model_a=A, model_b=B, a_wins=pl.when(~is_lost).then(Y))
    gate = nofluke.gate(table, candidate="m0", baseline="m1", margin=10, missing="drop")
    assert (gate.outcome, "too_much_missing" in codes(gate)) == ("inconclusive", True)


def test_a_winner_alone_is_a_duel():
    found = ratings(columns("prompt,winner; a,ours; b,ours; c,tie; d,base; e,ours"))
    assert found["ours"] - found["base"] == pytest.approx(ELO * math.log(3.5 / 1.5))


def test_a_source_and_a_target_are_no_sides():
    tasks = [(s, t) for s in "xyz" for t in "xyz" if s != t]
    table = pl.DataFrame(
        [(s, t, m, 0.5 + i / 20) for i, (s, t) in enumerate(tasks) for m in "pq"],
        ["source", "target", "model", "result"],
        orient="row",
    )
    assert "--dataset source --dataset target" in refusal(table)
    assert size(nofluke.compare(table, dataset=["source", "target"])) == ("dataset", 6)
    assert "who won" in refusal("model_1,model_2,score_1,score_2; p,q,.5,.4; p,r,.5,.3; q,r,.4,.3")


def test_three_numbers_are_asked_about():
    table = VOTES.select(model1=A, model2=B, winner=words(1, 2, 0))
    assert "if 0 is a tie" in refusal(table)
    assert ratings(table, first="model1") == pytest.approx(ratings(arena(VOTES)))


def test_prompts_are_called_prompts_and_voters_clusters():
    frame = arena(votes()).with_columns(prompt=np.arange(300) // 3, voter=np.arange(300) % 40)
    assert "on 100 prompts" in str(nofluke.compare(frame))
    assert "prompts to detect" in str(nofluke.plan(frame, difference=30))
    assert "in 40 clusters" in str(nofluke.compare(frame, cluster="voter"))


def test_a_side_that_wins_every_battle_is_named():
    frame = {"model_a": ["x", "y"] * 9, "model_b": ["y", "x"] * 9, "winner": ["model_b"] * 18}
    (caveat,) = nofluke.compare(frame).caveats
    assert "'model_b' won every battle" in caveat.message


def test_the_shift_from_uneven_sides_is_the_true_one():
    """Equal models, so the whole gap comes from x being first against all and y second."""
    rows = [
        (a, b, won)
        for other in "pqrstu"
        for a, b in [("x", other), (other, "y"), *((other, o) for o in "pqrstu" if o != other)]
        for won in ["model_a"] * 30 + ["model_b"] * 20
    ]
    frame = pl.DataFrame(rows, schema=["model_a", "model_b", "winner"], orient="row")
    result = nofluke.compare(frame, only=["x", "y"])
    said = next(each.message for each in result.caveats if each.code == "position_bias")
    shift = float(said.split("some ")[1].split()[0])
    assert shift == pytest.approx(result.pair("x", "y").difference, rel=0.03)


def test_advice_names_only_what_battles_take():
    ties = {"model_a": ["x", "y"] * 9, "model_b": ["y", "x"] * 9, "winner": ["tie"] * 18}
    with pytest.raises(NoflukeError, match=r"give `design`\.$"):
        nofluke.plan(ties, difference=30)
    with pytest.raises(NoflukeError, match="how the pairs move together"):
        nofluke.compare(arena(votes()), correction="max_t")


@pytest.mark.parametrize("given", [{"by": "model_a"}, {"by": "winner"}, {"window": 3}])
def test_options_that_cannot_apply_to_battles_are_refused(given):
    with pytest.raises(NoflukeError, match=r"a side or the outcome|for learning curves"):
        nofluke.compare(arena(votes()), **given)
