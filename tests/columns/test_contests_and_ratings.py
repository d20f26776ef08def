"""Games, standings and raters' tables, as people write them."""

from itertools import product

import numpy as np
import pytest
from typed_tables import codes, columns, refusal, study

from nofluke import NoflukeError
from nofluke.columns.votes import votes_in
from nofluke.readers import read

RNG = np.random.default_rng(0)


def wins(text):
    found = study(text)
    own = found.battles
    totals = np.bincount(own.first, own.wins, 2) + np.bincount(own.second, own.count - own.wins, 2)
    return dict(zip(found.rated, totals.tolist(), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "match,winner; p vs q,p; q vs p,p; p vs q,q; q vs p,draw",
        "matchup,wins,losses,draws; p vs. q,1,1,0; q vs. p,0,1,1",
        "player_x,player_o,winner; p,q,X; q,p,O; p,q,O; q,p,draw",
        "x_agent,o_agent,result; p,q,x_win; q,p,o_win; p,q,o_win; q,p,draw",
        "baseline,candidate,verdict; q,p,candidate; q,p,candidate; q,p,baseline; q,p,tie",
        "red,yellow,winner; p,q,red; q,p,yellow; p,q,yellow; q,p,draw",
        "model_a,model_b,a_color,winner; p,q,black,black; q,p,black,white; p,q,white,black;"
        "q,p,white,draw",
        "model_a,model_b,color_b,result; p,q,white,0-1; q,p,white,1-0; p,q,black,0-1;"
        "q,p,white,1/2-1/2",
    ],
)
def test_who_won(text):
    assert wins(text) == {"p": 2.5, "q": 1.5}


def test_colours_that_no_header_gives_to_a_side_are_a_guess():
    assert "outcome_guessed" in codes(study("model_a,model_b,winner; p,q,white; q,p,white"))


def test_a_match_whose_result_names_neither_side_is_refused():
    assert "not which of them" in refusal("match,result; p vs q,1; p vs q,2; p vs q,1")


def test_wins_and_losses_are_no_models():
    assert "counts wins and losses" in refusal("pair,wins,losses,elo,los; a,5,3,1.5,9; b,4,6,2.5,7")


def test_an_interval_around_another_column_is_not_the_scores():
    found = study(
        "model,games,win_rate,margin,ci_lower,ci_upper; p,40,0.75,25.5,9.2,42.1; q,40,0.25,8,3,13",
        score="win_rate",
    )
    assert (found.sds, found.errors, found.counts.tolist()) == (None, None, [40, 40])


def test_the_spread_beside_the_score_is_its_own():
    text = "model,win_rate,std_error,fair_rate,lc_std_error; p,70,1,60,2; q,60,1,50,3; r,5,1,4,"
    assert "--missing drop" in refusal(text, score="fair_rate")
    assert study(text, score="fair_rate", missing="drop").errors.tolist() == [2, 3]


def test_splits_that_are_called_folds_are_counted():
    cells = product("ab", range(4), (1, 2, 3))
    rows = [{"model": m, "split": f"cv{k}", "seed": s, "auc": RNG.random()} for m, k, s in cells]
    assert study(rows).test_fraction == 0.25


def test_several_raters_of_an_output_are_averaged_on_request():
    cells = product("ab", range(5), "uvw")
    rows = [{"system": m, "item": i, "annotator": r, "score": RNG.random()} for m, i, r in cells]
    assert "Pass --sample annotator (to average" in refusal(rows)


def test_each_models_judge_and_gold_may_stand_side_by_side():
    marks = RNG.integers(0, 2, (4, 60)).astype(float)
    marks[1::2, 30:] = np.nan
    table = dict(zip(("a_judge", "a_human", "b_judge", "b_human"), marks, strict=True))
    assert "--score judge --gold human" in refusal(table)
    found = study(table, score="judge", gold="human")
    np.testing.assert_array_equal(found.gold, marks[1::2])


def votes(text, **given):
    return votes_in(read(columns(text)), given)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        (
            "annotation_id,annotator,id,lead_time,tone,text;"
            "1,u,7,1.5,up,x; 2,v,7,2.5,down,x; 3,u,8,3.5,down,y; 4,v,8,4.5,down,y",
            "tone",
        ),
        (
            "INPUT:url,OUTPUT:pet,ASSIGNMENT:worker_id; x,cat,u; x,dog,v; y,dog,u; y,dog,v",
            "OUTPUT:pet",
        ),
        ("system,item,rater,score; p,1,u,3; p,1,v,4; q,1,u,2; q,1,v,2", "score"),
    ],
)
def test_a_row_for_each_label(text, label):
    found = votes(text)
    assert (found.roles["label"], found.raters.names) == (label, ("u", "v"))
    assert len(found.items.names) == 2


@pytest.mark.parametrize("first", ["human_label", "gold"])
def test_raters_may_be_headed_label_and_what_follows_from_them_is_no_rater(first):
    found = votes(f"id,{first},judge_label,confidence,match; a,1,1,0.9,1; b,0,1,0.6,0; c,0,0,0.7,1")
    assert found.raters.names == (first, "judge_label")


def test_criteria_are_not_taken_for_more_raters():
    text = "id,rater1_tone,rater1_wit,rater2_tone,rater2_wit; a,1,2,1,3; b,3,2,2,1; c,2,1,2,2"
    with pytest.raises(NoflukeError, match="judged tone and wit"):
        votes(text)
    assert votes(text, label="wit").raters.names == ("rater1_wit", "rater2_wit")


def test_a_forms_rows_are_its_raters():
    rows = (f"2024-01-0{n} 10:00,P{n},{n % 3},{n % 2}" for n in range(1, 7))
    found = votes(";".join(["Timestamp,Name,clip a,clip b", *rows]))
    assert (len(found.raters.names), found.items.names) == (6, ("clip a", "clip b"))


def test_yes_and_no_are_scores_only_when_named():
    text = "model,item,judge; a,1,Yes; a,2,no; b,1,no; b,2,No"
    assert "no column of scores" in refusal(text)
    assert [own.tolist() for own in study(text, score="judge").values] == [[[1, 0]], [[0, 0]]]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("name,p,q,r; p,,1.2,3.1; q,2.4,,0.3; r,4.1,2.2,", "against each other"),
        ("id,fluency,safety,tone; 11,4,5,3; 52,2,5,4; 73,3,4,4", "scores are headed 'fluency'"),
        ("model,human agreement,price per task,bias; p,70,14.5,27; q,65,2.5,31", "one score for"),
    ],
)
def test_tables_with_nothing_to_compare(text, said):
    assert said in refusal(text)
