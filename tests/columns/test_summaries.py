import pytest
from typed_tables import codes, refusal, study


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("model,mean,sd,n;b,.8,.04,4;a,.9,.02,4", {}),
        ("name,acc_mean,acc_std,f1_std,n_seeds;a,.9,.02,.5,4;b,.8,.04,.5,4", {}),
        ("model,acc,spread,k;a,.9,.02,4;b,.8,.04,4", {"sd": "spread", "n": "k"}),
        ("model,acc;a,0.9 ± 0.02;b,0.8 ± 0.04", {"n": 4}),
        ("dataset,b,a;x,0.8(0.04),0.9(0.02);y,1(1),1(1)", {"n": 4, "where": "dataset=x"}),
        ("model,mean,stderr,n;a,.9,.01,4;b,.8,.02,4", {}),
        ("model,accuracy,Std. Error,n;a,.9,.01,4;b,.8,.02,4", {}),
    ],
)
def test_means_with_their_spread(table, options):
    found = study(table, **options)
    assert (found.models, found.higher_is_better) == (("a", "b"), True)
    assert (found.means.tolist(), found.counts.tolist()) == ([0.9, 0.8], [4, 4])
    assert found.sds.tolist() == [0.02, 0.04]


@pytest.mark.parametrize(
    ("table", "options", "scale"),
    [
        ("model,accuracy,n;a,.9,500;b,.008,500", {}, 1),
        ("model,accuracy;a,90%;b,0.8%", {"n": 500}, 100),
        ("model,correct,total;a,450,500;b,4,500", {}, 1),
    ],
)
def test_rates(table, options, scale):
    found = study(table, **options)
    assert (found.sds, found.scale, codes(found)) == (None, scale, [])
    assert (found.means / scale).tolist() == [0.9, 0.008]


def test_percentages_need_no_sign():
    assert study("model,accuracy,test_size;a,91.2,500;b,90,500").scale == 100


def test_a_rate_that_no_count_gives_is_doubted():
    assert codes(study("model,accuracy;a,.913;b,.9", n=50)) == ["rate_does_not_fit_n"]


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        ("model,accuracy;a,.9;b,.8", {}, "no test is possible"),
        ("model,mean,sd;a,.9,.1;b,.8,.1", {}, "with --n"),
        ("model,mean,se,n;a,.9,.1,4;b,.8,.1,4", {"sd": "se"}, "standard error"),
        ("model,mean,n;a,.9,100;b,.8,100", {}, "column called sd"),
        ("model,f1,n;a,.9,100;b,.8,100", {}, "column called sd"),
        ("model,accuracy,n;a,.913,5;b,.8,5", {}, "column called sd"),
        ("model,accuracy,seeds;a,.8,5;b,.6,5", {}, "column called sd"),
        ("model,accuracy,n;a,90,100;b,.8,100", {}, "fraction among percentages"),
        ("model,accuracy,n;a,190,100;b,80,100", {}, "between 0 and 100%"),
        ("model,mean,sd,n;a,.9,-.1,4;b,.8,.1,4", {}, "row 1: model a needs a standard deviation"),
        ("model,mean,sd,n;a,.9,.1,4;b,.8,.1,1", {}, "row 2: model b needs an n of at least 2"),
        ("model,mean,sd,n;a,.9,.1,4.5;b,.8,.1,4", {}, "whole number"),
        ("model,mean,sd,n;a,,.1,4;b,.8,.1,4", {}, "model a has no score"),
    ],
)
def test_what_a_summary_lacks_is_named(table, options, words):
    assert words in refusal(table, **options)
