"""One data set's runs, as a row of the table of scores."""

from collections.abc import Sequence

from nofluke.core.arrays import Floats
from nofluke.designs.runs.study import RunsStudy
from nofluke.inference.study import Row, Study


def row_of_runs(study: Study, name: str, scores: Sequence[Floats], *, testable: bool = True) -> Row:
    """`scores` are as the study holds them. The row has them in the task's own direction."""
    score, higher_is_better = study.score_on(name)
    scores = tuple(-own if study.is_negated(name) else own for own in scores)
    runs = RunsStudy(
        models=study.models,
        score=score,
        higher_is_better=higher_is_better,
        runs=tuple(tuple(map(str, range(len(own)))) for own in scores),
        scores=scores,
    )
    return Row(
        name=name, study=runs, scores=scores, testable=testable and min(map(len, scores)) > 1
    )
