"""Agreement among raters, and the labels that they point to."""

import json

import numpy as np
import polars as pl
import pytest
from schema_checks import validator
from shared_data import shared
from statsmodels.stats import inter_rater
from typed_tables import codes, columns

import nofluke
from nofluke import NoflukeError, mixture, stats
from nofluke.stats.agreement import Disagreement, for_cohen

_ = np.nan
# The worked example of Krippendorff (2011), Computing Krippendorff's alpha-reliability.
OBSERVERS = np.array(
    [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, _, _, _],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, _, 3],
        [_, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, _],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, _],
    ]
)


def crowd(items=300, skills=(0.9, 0.8, 0.7, 0.4, 0.4), seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(3, size=items)
    slips = (rng.random((items, len(skills))) > skills) * rng.integers(1, 3, (items, len(skills)))
    return truth, (truth[:, None] + slips) % 3


def wide(labels):
    return {f"r{rater}": own for rater, own in enumerate(labels.T)}


def long(labels):
    item, rater = np.indices(labels.shape).reshape(2, -1)
    return {"task": item, "worker": [f"r{each}" for each in rater], "answer": labels.ravel()}


@pytest.mark.parametrize(
    ("level", "alpha"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)]
)
def test_alpha_is_krippendorffs_own(level, alpha):
    assert stats.krippendorff_alpha(OBSERVERS.T, level=level).estimate == pytest.approx(
        alpha, abs=5e-4
    )
    for layout in (wide, long):
        found = nofluke.agree(layout(OBSERVERS.T), level=level).to_dict()["agreement"]
        assert found["estimate"] == pytest.approx(alpha, abs=5e-4)


def test_kappas_are_those_of_statsmodels():
    _, labels = crowd()
    fleiss = nofluke.agree(wide(labels)).to_dict()["kappa"]
    assert fleiss["estimate"] == pytest.approx(
        inter_rater.fleiss_kappa(inter_rater.aggregate_raters(labels)[0])
    )
    cohen = nofluke.agree(wide(labels[:, :2])).to_dict()["kappa"]
    theirs = inter_rater.cohens_kappa(inter_rater.to_table(labels[:, :2])[0])
    assert (cohen["name"], cohen["estimate"]) == ("cohens_kappa", pytest.approx(theirs.kappa))
    assert (cohen["low"], cohen["high"]) == pytest.approx(
        (theirs.kappa_low, theirs.kappa_upp), abs=0.01
    )


@pytest.mark.parametrize("level", ["nominal", "interval"])
def test_the_jackknife_is_that_of_leaving_each_item_out(level):
    _, labels = crowd(12)
    seen, expected = Disagreement.of(
        np.repeat(range(12), 5), 1.0 * labels.ravel(), level
    ).for_alpha()
    slowly = [
        stats.krippendorff_alpha(np.delete(labels, i, 0), level=level).estimate for i in range(12)
    ]
    assert 1 - seen[1:] / expected[1:] == pytest.approx(slowly)
    slowly = [for_cohen(*np.delete(labels, i, 0).T[:2])[1][0] for i in range(12)]
    assert for_cohen(*labels.T[:2])[1][1:] == pytest.approx(slowly)


def test_perfect_agreement_on_few_items_is_no_certainty():
    found = stats.krippendorff_alpha([["x", "x"], ["y", "y"]] * 5)
    assert (found.estimate, found.high) == (1, 1)
    assert 0.3 < found.low < 0.5


def test_public_raters():
    path, truth = shared("data/raters/bluebirds.csv"), shared("data/raters/bluebirds_truth.csv")
    peers = json.loads(shared("reference/peer_answers.json").read_text())[path.name]
    found, converged = nofluke.agree(path).to_dict(), peers["dawid_skene_500_iterations"]
    assert found["agreement"]["estimate"] == pytest.approx(peers["krippendorff_alpha"])
    assert found["priors"][1] == pytest.approx(converged["priors"]["1"], abs=1e-4)
    right = [int(each["label"]) for each in found["labels"]] == pl.read_csv(truth)[
        "truth"
    ].to_numpy()
    assert right.mean() == pytest.approx(converged["accuracy"])
    assert np.all(np.diff(found["trace"]) > -1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_skills_are_recovered_and_the_likelihood_never_falls(seed):
    truth, labels = crowd(3000, seed=seed)
    kept = np.random.default_rng(seed).random(labels.size) < 0.9
    fit = mixture.dawid_skene(*(np.array(each)[kept] for each in long(labels).values()))
    skills = fit.confusions.diagonal(axis1=1, axis2=2).mean(axis=1)
    assert skills == pytest.approx((0.9, 0.8, 0.7, 0.4, 0.4), abs=0.04)
    assert np.mean(truth[list(fit.items)] == fit.labels) > 0.88
    assert fit.converged
    assert np.all(np.diff(fit.trace) > -1e-7)
    assert mixture.dawid_skene(*long(labels).values(), max_iter=4, tol=0).iterations == 4


def test_known_labels_anchor_raters_who_mostly_lie():
    truth, labels = crowd()
    lies = wide((labels + 1) % 3)
    known = {"item": np.arange(1, 151), "truth": truth[:150]}
    found = nofluke.agree(lies, labels=known).table()["label"].cast(int).to_numpy()
    assert np.array_equal(found[:150], truth[:150])
    assert np.mean(found[150:] == truth[150:]) > 0.8


def test_the_labels_are_what_compare_takes(tmp_path):
    truth, labels = crowd(60, skills=(1, 1, 0.8))
    path = tmp_path / "labels.csv"
    path.write_text(nofluke.agree(long(labels)).render("csv"))
    predictions = {"item": np.arange(60), "right": truth, "wrong": (truth + 1) % 3}
    assert [model.estimate for model in nofluke.compare(predictions, labels=path).models] == [1, 0]


def test_columns_that_are_no_raters():
    table = (
        "id,text,ann,bo,majority; 7,so good,pos,pos,pos; 8,awful,neg,NA,neg; 9,meh,neg,pos,neg; "
        "4,no,neg,neg,neg"
    )
    result = nofluke.agree(columns(table))
    assert result.table("raters")["n"].to_list() == [4, 3]
    assert set(codes(result)) >= {"columns_left_out", "few_raters"}


def test_measurements_get_a_mean():
    scores = np.random.default_rng(0).normal(size=(30, 3))
    found = nofluke.agree(wide(scores)).to_dict()
    assert (found["level"], found["kappa"]) == ("interval", None)
    assert [each["label"] for each in found["labels"]] == pytest.approx(scores.mean(axis=1))


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("item,rater,label; 1,a,x; 1,a,y; 1,b,x", "twice"),
        ("item,rater,label; 1,a,x; 2,a,y", "fewer than two raters"),
        ("item,rater,label; 1,a,x; 1,b,x; 2,a,x; 2,b,x", "All labels are the same"),
        ("item,rater,label; 1,a,x; 2,b,y", "two or more labels"),
        ("item,rater,label; 1,a,x; ,b,y", "item is blank"),
    ],
)
def test_refusals(table, said):
    with pytest.raises(NoflukeError, match=said):
        nofluke.agree(columns(table))


def test_numbers_of_another_kind_are_no_rater():
    table = wide(crowd(30)[1]) | {"words": np.arange(30) % 9 * 7 + 40, "absent": [None] * 30}
    result = nofluke.agree(table, level="nominal")
    assert len(result.table("raters")) == 5
    assert "'words' and 'absent'" in result.caveats[0].message


def test_raters_may_run_down_the_side():
    table = {"coder": list("ABCD")} | {f"u{unit}": own for unit, own in enumerate(OBSERVERS.T)}
    assert nofluke.agree(table).to_dict()["agreement"]["estimate"] == pytest.approx(0.743, abs=5e-4)


def test_measurements_are_counted_and_not_listed():
    table = {"item": range(30), "x": [i / 7 for i in range(30)], "y": [i / 9 for i in range(30)]}
    assert "different numbers, as interval" in str(nofluke.agree(table))


def test_narrow_integer_codes_do_not_overflow():
    items, raters = np.indices((3, 200)).reshape(2, -1)
    labels = (items + (raters % 7 == 0)) % 3
    narrow = mixture.dawid_skene(*(each.astype(np.uint8) for each in (items, raters, labels)))
    assert narrow.labels == (0, 1, 2)
    assert np.array_equal(narrow.confusions, mixture.dawid_skene(items, raters, labels).confusions)


def test_items_with_thousands_of_labels_do_not_underflow():
    truth, labels = crowd(30, skills=(0.5,) * 3000)
    items, raters, given = map(np.array, long(labels).values())
    fit = mixture.dawid_skene(items, raters, given, max_iter=2, tol=0)
    logs = np.tile(np.log(fit.priors), (30, 1))
    np.add.at(logs, items, np.log(fit.confusions[np.searchsorted(fit.raters, raters), :, given]))
    assert logs.max() < -800
    assert fit.log_likelihood == pytest.approx(np.logaddexp.reduce(logs, axis=1).sum())
    assert fit.labels == tuple(truth)


def judged(**others):
    """Two raters who differ on every fifth of 40 answers."""
    first = ["good", "bad"] * 20
    second = ["good" if row % 5 == 0 else label for row, label in enumerate(first)]
    return others | {"judge_label": first, "human_label": second}


def raters_and_items(table, **options):
    found = nofluke.agree(table, **options).to_dict()
    return sorted(rater["name"] for rater in found["raters"]), found["n"]


@pytest.mark.parametrize(
    "others",
    [
        {"id": range(40), "model": list("pq") * 20, "answer": [f"so {i}" for i in range(40)]},
        {"prompt_id": np.arange(40) // 2, "model": list("pq") * 20, "response": ["ok"] * 40},
        {"category": list("uvwx") * 10, "answer": [f"so {i}" for i in range(40)]},
        {"doc_id": np.arange(40) // 8, "sentence_id": np.arange(40) % 8},
        {"variant": list("pq") * 20, "variant_seen": list("qp") * 20},
        {"verdict": ["good", "bad"] * 20},
    ],
)
def test_a_wide_table_may_describe_what_was_rated(others):
    assert raters_and_items(judged(**others)) == (["human_label", "judge_label"], 40)


def test_criteria_with_labels_of_their_own_are_not_pooled():
    table = judged(human_is_polite=["yes", "no"] * 20, judge_polite=["yes"] * 30 + ["no"] * 10)
    with pytest.raises(NoflukeError, match="several sets of columns"):
        nofluke.agree(table)
    assert raters_and_items(table, label="judge_polite")[0] == ["human_is_polite", "judge_polite"]
    assert raters_and_items(table, label="human_label")[0] == ["human_label", "judge_label"]


def test_a_score_is_no_rater_beside_the_verdicts_cut_from_it():
    score = np.arange(30) % 11 / 10
    table = {"judge_score": score, "judge_pass": 1 * (score > 0.3), "human_pass": 1 * (score > 0.4)}
    assert raters_and_items(table) == (["human_pass", "judge_pass"], 30)


def test_two_numbers_and_a_word_are_classes():
    rows = "item,rater,choice; 1,a,1; 1,b,1; 2,a,2; 2,b,tie; 3,a,2; 3,b,{}"
    assert nofluke.agree(columns(rows.format(2))).to_dict()["classes"] == ["1", "2", "tie"]
    with pytest.raises(NoflukeError, match="'tie' is not a number"):
        nofluke.agree(columns(rows.format(5)))


@pytest.mark.parametrize(
    "items",
    [
        {"id": np.arange(60), "item_id": np.arange(60) // 3},
        {"": np.arange(60) % 7, "homework": 100 + np.arange(60) // 3, "batch": np.arange(60) // 30},
        {"doc_id": np.arange(60) // 15, "sentence_id": np.arange(60) // 3 % 5},
    ],
)
def test_the_items_of_a_long_table_are_what_raters_share(items):
    table = items | {"participant_id": [4, 5, 6] * 20, "grade": list("AABBBCAAAC") * 6}
    assert raters_and_items(table) == (["4", "5", "6"], 20)


def test_near_misses_show_whole_numbers_to_be_grades():
    rng = np.random.default_rng(0)
    truth = rng.integers(1, 8, size=(80, 1))
    near = np.clip(truth + rng.integers(-1, 2, size=(80, 3)), 1, 7)
    anywhere = np.where(rng.random((80, 3)) < 0.6, truth, rng.integers(1, 8, size=(80, 3)))
    for labels, level in ((near, "ordinal"), (anywhere, "nominal")):
        found = nofluke.agree(wide(labels)).to_dict()
        assert (found["level"], found["guesses"][0]["taken"]) == (level, level)


def test_questions_about_one_item_are_not_pooled():
    table = {"item_id": np.arange(40) // 4, "question": ["fluent", "fluent", "true", "true"] * 10}
    with pytest.raises(NoflukeError, match="twice"):
        nofluke.agree(table | {"rater": list("ab") * 20, "label": list("xxyyx") * 8})


def coefficients(data, **options):
    found = nofluke.agree(data, **options).to_dict()
    return found["agreement"]["estimate"], found["kappa"]["estimate"]


def test_counts_of_votes_for_each_class():
    labels = crowd()[1]
    counts = inter_rater.aggregate_raters(labels)[0]
    table = {"item": range(len(counts))} | dict(zip(("x", "y", "z"), counts.T, strict=True))
    alpha, kappa = coefficients(table)
    assert alpha == pytest.approx(coefficients(wide(labels))[0])
    assert kappa == pytest.approx(inter_rater.fleiss_kappa(counts))
    result = nofluke.agree(table)
    assert result.table()["label"].to_list() == ["xyz"[k] for k in counts.argmax(axis=1)]
    assert "unnamed raters" in str(result)
    validator("agree").validate(result.to_dict())


def test_two_raters_cross_table():
    counts = np.array([[30, 5, 2], [4, 25, 6], [1, 3, 20]])
    table = {"first": ["x", "y", "z"]} | dict(zip(("x", "y", "z"), counts.T, strict=True))
    assert coefficients(table)[1] == pytest.approx(inter_rater.cohens_kappa(counts).kappa)
    with pytest.raises(NoflukeError, match="limit"):
        nofluke.agree(table | {"x": counts[:, 0] * 10**9})


def test_letter_case_and_codings_make_no_new_labels():
    labels = crowd()[1][:, :3]
    words = wide(np.array(["neg", "neu", "pos"])[labels])
    assert coefficients(words | {"r1": np.char.upper(words["r1"])}) == coefficients(words)
    yes = labels > 0
    mixed = {"human": np.where(yes[:, 0], "Yes", "no"), "a": yes[:, 1], "b": yes[:, 2] * 1}
    mixed["a"] = np.where(yes[:, 1], "True", "False")
    assert coefficients(mixed | {"b": mixed["a"]})[0] > coefficients(mixed)[0]
    assert coefficients(mixed) == pytest.approx(coefficients(wide(yes * 1)))


@pytest.mark.parametrize("mark", [-1, 99, -999])
def test_a_placeholder_is_no_label(mark):
    labels = crowd()[1][:, :3]
    is_gap = np.random.default_rng(1).random(labels.shape) < 0.2
    marked = wide(np.where(is_gap, mark, labels))
    assert coefficients(marked) == coefficients(wide(np.where(is_gap, np.nan, labels)))
    assert "possible_sentinels" in codes(nofluke.agree(marked))


def test_minus_one_is_a_class_where_raters_agree_on_it():
    labels = crowd()[1]
    assert coefficients(wide(labels - 1)) == pytest.approx(coefficients(wide(labels)))


def test_the_words_of_a_scale_are_ordinal_and_em_converges():
    rng = np.random.default_rng(0)
    grades = np.clip(rng.integers(5, size=(120, 1)) + rng.integers(-1, 2, (120, 3)), 0, 4)
    scale = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
    words = wide(scale[grades])
    assert coefficients(words) == pytest.approx(coefficients(wide(grades), level="ordinal"))
    assert codes(nofluke.agree(words)) == ["overconfident_labels"]


def test_a_cross_table_with_blanks_and_two_spellings():
    table = columns("first,not ok,ok,odd; not_ok,30,5,; ok,4,25,6; odd,,3,20")
    counts = np.array([[30, 5, 0], [4, 25, 6], [0, 3, 20]])
    assert coefficients(table)[1] == pytest.approx(inter_rater.cohens_kappa(counts).kappa)


@pytest.mark.parametrize(("side", "options"), [("item", {}), ("rater", {}), ("x", {"item": "x"})])
def test_square_tables_of_grades_are_no_cross_tables(side, options):
    table = columns(f"{side},1,2,3; 1,4,5,4; 2,2,2,1; 3,3,3,4")
    assert raters_and_items(table, **options) == (["1", "2", "3"], 3)


def test_totals_alone_are_refused():
    with pytest.raises(NoflukeError, match="neither a column of raters"):
        nofluke.agree(columns("mean,total; 1,2; 3,4"))


def test_counts_with_blanks_a_sum_or_uneven_numbers_of_votes():
    labels = crowd()[1]
    counts = inter_rater.aggregate_raters(labels)[0]
    table = {"item": range(len(counts))} | dict(zip("xyz", counts.T, strict=True))
    blanks = {name: np.where(table[name] > 0, table[name], np.nan) for name in "xyz"}
    assert coefficients(table | blanks) == coefficients(table)
    assert coefficients(table | {"votes": counts.sum(axis=1)}) == coefficients(table)
    fewer = np.where(np.arange(5) < 2 + np.arange(len(labels))[:, None] % 4, labels, np.nan)
    uneven = {name: (fewer == k).sum(axis=1) for k, name in enumerate("xyz")}
    assert coefficients(table | uneven)[0] == pytest.approx(coefficients(wide(fewer))[0])


def test_pass_beside_yes_and_no_is_a_class_of_its_own():
    labels = crowd()[1]
    words = wide(np.array(["yes", "no", "pass"])[labels])
    assert coefficients(words) == pytest.approx(coefficients(wide(labels)))


@pytest.mark.parametrize("margin", [None, "All", "Total"])
@pytest.mark.parametrize("classes", [("poor", "average", "good"), ("-1", "0", "1")])
def test_a_cross_tables_margins_are_told_by_their_values(classes, margin):
    counts = shown = np.array([[30, 5, 2], [4, 25, 6], [1, 3, 20]])
    if margin:
        shown = np.column_stack([counts, counts.sum(axis=1)])
        classes, shown = (*classes, margin), np.vstack([shown, shown.sum(axis=0)])
    table = {"first": list(classes)} | dict(zip(classes, shown.T, strict=True))
    assert coefficients(table)[1] == pytest.approx(inter_rater.cohens_kappa(counts).kappa)


def test_a_cross_table_with_a_class_that_one_rater_never_gave():
    counts = np.array([[30, 5, 2], [4, 25, 6], [0, 0, 0]])
    table = dict(zip("xyz", counts[:2].T, strict=True)) | {"first": ["x", "y"], "note": ["?", None]}
    assert coefficients(table)[1] == pytest.approx(inter_rater.cohens_kappa(counts).kappa)


def test_counts_for_a_blank_item_are_refused():
    counts = inter_rater.aggregate_raters(crowd()[1])[0]
    table = {"item": [None, *range(1, len(counts))]} | dict(zip("xyz", counts.T, strict=True))
    with pytest.raises(NoflukeError, match="the item is blank"):
        nofluke.agree(table)
