from .agreement import krippendorff_alpha
from .blocked_ranks import aligned_ranks, friedman, quade
from .bootstrap_intervals import bootstrap
from .central_limit import CentralLimitCheck, central_limit_check
from .confidence_set import ConfidenceSet, model_confidence_set
from .corrections import adjust
from .cross_validation import corrected_t_test, five_by_two_f_test, five_by_two_t_test
from .effects import (
    cohens_d,
    cohens_f,
    convert_effect,
    d_z,
    effect_label,
    hedges_g,
    pearson_r,
)
from .means import mean_interval
from .one_way import one_way_anova
from .paired_outcomes import cochrans_q, mcnemar
from .permutations import permutation_test
from .post_hoc import PairResult, dunnett, games_howell, letter_groups, tukey
from .powered import powered_mean
from .proportions import (
    proportion_coverage,
    proportion_difference_interval,
    proportion_interval,
)
from .rank_effects import kendalls_w, probability_of_superiority, rank_biserial
from .rank_nulls import rank_sum_critical_value, signed_rank_critical_value
from .rank_post_hoc import bonferroni_dunn, critical_difference, dunn, nemenyi
from .rank_sums import kruskal_wallis, rank_sum
from .rate_effects import cohens_h, odds_ratio, paired_odds_ratio
from .ratings import Ratings, bradley_terry
from .roc import delong
from .series import diebold_mariano, series_t_test
from .signed_ranks import sign_test, signed_rank
from .t_tests import t_test, z_test
from .uniform_location import uniform_location_interval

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
    "krippendorff_alpha",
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
    "powered_mean",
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
