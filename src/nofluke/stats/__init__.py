"""Tests, intervals, effect sizes and resampling, on arrays."""

from nofluke.stats.blocked_ranks import aligned_ranks, friedman, quade
from nofluke.stats.bootstrap_intervals import bootstrap
from nofluke.stats.central_limit import CentralLimitCheck, central_limit_check
from nofluke.stats.confidence_set import ConfidenceSet, model_confidence_set
from nofluke.stats.corrections import adjust
from nofluke.stats.cross_validation import corrected_t_test, five_by_two_f_test, five_by_two_t_test
from nofluke.stats.effects import (
    cohens_d,
    cohens_f,
    convert_effect,
    d_z,
    effect_label,
    hedges_g,
    pearson_r,
)
from nofluke.stats.means import mean_interval
from nofluke.stats.one_way import one_way_anova
from nofluke.stats.paired_outcomes import cochrans_q, mcnemar
from nofluke.stats.permutations import permutation_test
from nofluke.stats.post_hoc import PairResult, dunnett, games_howell, letter_groups, tukey
from nofluke.stats.proportions import (
    proportion_coverage,
    proportion_difference_interval,
    proportion_interval,
)
from nofluke.stats.rank_effects import kendalls_w, probability_of_superiority, rank_biserial
from nofluke.stats.rank_nulls import rank_sum_critical_value, signed_rank_critical_value
from nofluke.stats.rank_post_hoc import bonferroni_dunn, critical_difference, dunn, nemenyi
from nofluke.stats.rank_sums import kruskal_wallis, rank_sum
from nofluke.stats.rate_effects import cohens_h, odds_ratio, paired_odds_ratio
from nofluke.stats.ratings import Ratings, bradley_terry
from nofluke.stats.roc import delong
from nofluke.stats.series import diebold_mariano, series_t_test
from nofluke.stats.signed_ranks import sign_test, signed_rank
from nofluke.stats.t_tests import t_test, z_test
from nofluke.stats.uniform_location import uniform_location_interval

__all__ = [
    "CentralLimitCheck",
    "ConfidenceSet",
    "PairResult",
    "Ratings",
    "adjust",
    "aligned_ranks",
    "bonferroni_dunn",
    "bootstrap",
    "bradley_terry",
    "central_limit_check",
    "cochrans_q",
    "cohens_d",
    "cohens_f",
    "cohens_h",
    "convert_effect",
    "corrected_t_test",
    "critical_difference",
    "d_z",
    "delong",
    "diebold_mariano",
    "dunn",
    "dunnett",
    "effect_label",
    "five_by_two_f_test",
    "five_by_two_t_test",
    "friedman",
    "games_howell",
    "hedges_g",
    "kendalls_w",
    "kruskal_wallis",
    "letter_groups",
    "mcnemar",
    "mean_interval",
    "model_confidence_set",
    "nemenyi",
    "odds_ratio",
    "one_way_anova",
    "paired_odds_ratio",
    "pearson_r",
    "permutation_test",
    "probability_of_superiority",
    "proportion_coverage",
    "proportion_difference_interval",
    "proportion_interval",
    "quade",
    "rank_biserial",
    "rank_sum",
    "rank_sum_critical_value",
    "series_t_test",
    "sign_test",
    "signed_rank",
    "signed_rank_critical_value",
    "t_test",
    "tukey",
    "uniform_location_interval",
    "z_test",
]
