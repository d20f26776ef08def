"""Each command's JSON fits its schema, which requires every key that has been promised."""

import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner
from schema_checks import validator

from nofluke.cli import main

ONE_MODEL = "runs.csv --score accuracy --where model=forest_20"
LINES = [
    "compare scores.csv --bayes --margin 0.01 --resamples 500",
    "compare scores.csv --test nemenyi",
    "compare scores.csv --aggregate iqm --resamples 500",
    "compare scores.csv --fold run --only knn --only tree --bayes --resamples 500",
    "compare runs.csv --baseline forest_20",
    "compare folds.csv",
    "compare predictions.csv",
    "compare predictions.csv --metric accuracy --metric mcc --resamples 200",
    "compare scores.csv --by dataset --only knn --only tree",
    "gate scores.csv --by dataset --candidate knn --baseline tree --margin 0.01",
    "plan --design runs --sd 0.01 --margin 0.01 --margin 0.02",
    "gate predictions.csv --candidate knn --baseline forest --margin 0.001",
    "gate runs.csv --candidate forest_160 --baseline forest_20 --margin 0.01",
    "read scores.csv --where dataset=iris",
    "plan --design items --accuracy 0.85 --difference 0.01",
    "plan folds.csv --margin 0.001",
    "plan runs.csv --difference 0.01",
    "anova scores.csv --score accuracy --factor model --block dataset --post-hoc nemenyi",
    "anova scores.csv --score accuracy --factor model --factor dataset",
    "anova runs.csv --score accuracy --factor model --welch",
    "anova runs.csv --score accuracy --factor model --baseline forest_20",
    "anova ablation.csv --score accuracy --explain",
    "interval --distribution uniform --n 5 --explain",
    "interval --errors 12 --n 40 --bayes",
    "interval --errors 12 --n 40 --errors 9 --n 50 --alternative less",
    f"interval {ONE_MODEL} --method bca --resamples 500 --central-limit",
    f"interval {ONE_MODEL} --sigma 0.01",
    f"interval {ONE_MODEL} --uniform-width 0.1",
    "mixture runs.csv --column accuracy --components 1",
    "mixture scores.csv --column accuracy --max-components 2 --restarts 2 --intervals "
    "--likelihood-ratio --resamples 40",
]


@pytest.mark.parametrize("line", LINES)
def test_output_fits_the_schema(line, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[1] / "examples")
    arguments = shlex.split(line)
    output = CliRunner().invoke(main, [*arguments, "--format", "json"]).stdout
    found = json.loads(output, parse_constant=pytest.fail)
    validator(arguments[0]).validate(found)
    del found["caveats"]
    assert not validator(arguments[0]).is_valid(found)
