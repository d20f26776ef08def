import json

import pytest
from typed_tables import lists, refusal, study


def google(path, *, repetitions):
    records = []
    for name, unit, times in (("BM_a", "ms", [1, 2, 3]), ("BM_b", "us", [4e3, 5e3, 6e3])):
        rows = [(None, time) for time in times] * repetitions
        for aggregate, time in (*rows, ("mean", times[1]), ("stddev", times[1] - times[0])):
            record = {"name": f"{name}_{aggregate}", "run_name": name, "repetitions": 3}
            record |= {"aggregate_name": aggregate} if aggregate else {}
            records.append(record | {"real_time": time, "cpu_time": 1, "time_unit": unit})
    path.write_text(json.dumps({"context": {}, "benchmarks": records}))
    return path


def test_googles_aggregates_are_not_runs(tmp_path):
    found = study(google(tmp_path / "all.json", repetitions=True))
    assert (found.design, found.higher_is_better) == ("runs", False)
    assert lists(found.scores) == [[0.001, 0.002, 0.003], pytest.approx([0.004, 0.005, 0.006])]
    found = study(google(tmp_path / "aggregates.json", repetitions=False))
    assert found.sds.tolist() == pytest.approx([0.001, 0.001])


@pytest.mark.parametrize(("mode", "higher"), [("avgt", False), ("thrpt", True)])
def test_jmh(tmp_path, mode, higher):
    header = '"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit"\n'
    rows = f'"B.a","{mode}",1,25,11,3.745,"u"\n"B.a:gc.count","{mode}",1,25,3,NaN,"counts"\n'
    (path := tmp_path / "jmh.csv").write_text(f'{header}{rows}"B.b","{mode}",1,25,9,3.745,"u"\n')
    found = study(path)
    assert (found.models, found.higher_is_better) == (("B.a", "B.b"), higher)
    assert found.sds.tolist() == pytest.approx([5, 5], rel=1e-3)  # t(24) is 3.745 at 0.9995
    path.write_text(f'{header}{rows}"B.b","{mode}",1,25,9,3,"u"\n"B.b","ss",1,25,9,3,"u"\n')
    assert f"--where Mode={mode}" in refusal(path)
    assert study(path, where={"Mode": mode}, score=mode).higher_is_better == higher
