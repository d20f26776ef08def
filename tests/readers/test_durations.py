import pytest
from typed_tables import codes, columns, study

from nofluke.readers import read


def test_times_are_put_in_the_commonest_unit():
    found = study("benchmark,a,b; sort,12 ms,1.5 s; join,7.5 ms,900 µs; scan,3ms,20 ms")
    assert found.scores.ravel() == pytest.approx([7.5, 0.9, 3, 20, 12, 1500])
    assert (found.higher_is_better, codes(found)) == (False, ["units_converted"])


def test_a_missing_time_stays_missing():
    table = read(columns("model,latency; a,12 ms; b,N/A; c,"))
    assert (table.frame["latency"].to_list(), table.caveats) == ([12, None, None], ())


@pytest.mark.parametrize(
    "text", ["frame,a,b; 10 ms,0.5,0.6; 20 ms,0.7,0.8", "model,frame; a,10 ms; b,10 ms"]
)
def test_a_settings_levels_stay_names(text):
    assert not read(columns(text)).is_numeric("frame")
