import pytest
from typed_tables import codes, columns, refusal, study

import nofluke

RUNS = "model,seed,score; svm,1,1; svm,2,2; {0},3,4; {0},4,3; knn,1,5; knn,2,7"


@pytest.mark.parametrize("typo", ["SVM", "svm.", "ｓｖｍ", "<b>svm</b>", "s vm"])
def test_a_name_typed_in_two_ways_is_doubted_but_not_merged(typo):
    found = study(RUNS.format(typo))
    assert (len(found.models), codes(found)) == (3, ["similar_names"])
    result = nofluke.anova(columns(RUNS.format(typo)), score="score", factors=["model"])
    assert "similar_names" in codes(result)


@pytest.mark.parametrize("other", ["svm+", "svm2", "svm'", "svm-"])
def test_variants_of_a_model_are_not_typos(other):
    assert codes(study(RUNS.format(other))) == []


def test_a_gap_names_the_typo_behind_it():
    message = refusal("model,dataset,score; a,iris,1; a,wine,2; b,Iris,3; b,wine,4")
    assert message.startswith("The table: 2 scores are missing")
    assert "'Iris' and 'iris' count as different names" in message
