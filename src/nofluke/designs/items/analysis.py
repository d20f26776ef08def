"""Models on one test set. The kind of score chooses the analysis."""

from nofluke.designs.items.equal_tasks import EqualTasksAnalysis, EqualTasksMetricAnalysis
from nofluke.designs.items.metrics import MetricAnalysis
from nofluke.designs.items.outcomes import OutcomesAnalysis
from nofluke.designs.items.score_range import ScoreRange, item_scores
from nofluke.designs.items.scores import ScoresAnalysis
from nofluke.designs.items.study import ItemsStudy
from nofluke.designs.items.texts import TextAnalysis
from nofluke.inference.analysis import Analysis
from nofluke.inference.settings import Settings


def items_analysis(study: ItemsStudy, settings: Settings) -> Analysis[ItemsStudy]:
    if study.gold is not None:
        from nofluke.designs.items.judged import JudgedAnalysis

        return JudgedAnalysis(study, settings)
    if (scores := item_scores(study)) is None:
        assert study.truth is not None
        if study.equal_tasks and study.tasks is not None:
            return EqualTasksMetricAnalysis(study, settings, study.truth)
        return (TextAnalysis if study.truth.metric.text else MetricAnalysis)(
            study, settings, study.truth
        )
    plain = study.clusters is None and all(len(runs) == 1 for runs in scores)
    seen = ScoreRange.of(study, scores)
    if study.equal_tasks and study.tasks is not None:
        return EqualTasksAnalysis(study, settings, scores, seen)
    kind = OutcomesAnalysis if plain and seen.two_valued else ScoresAnalysis
    return kind(study, settings, scores, seen)
