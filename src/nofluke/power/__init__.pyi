from .anova import anova_detectable, anova_power, anova_sample_size
from .discordant import mcnemar_detectable, mcnemar_power, mcnemar_sample_size
from .means import (
    t_test_detectable,
    t_test_power,
    t_test_sample_size,
    z_test_detectable,
    z_test_power,
    z_test_sample_size,
)
from .proportions import (
    interval_sample_size,
    proportion_detectable,
    proportion_power,
    proportion_sample_size,
    two_proportions_detectable,
    two_proportions_power,
    two_proportions_sample_size,
)
from .simulation import (
    SimulatedPower,
    simulated_detectable,
    simulated_power,
    simulated_sample_size,
)
from .solving import Power

__all__ = [
    "Power",
    "SimulatedPower",
    "anova_detectable",
    "anova_power",
    "anova_sample_size",
    "interval_sample_size",
    "mcnemar_detectable",
    "mcnemar_power",
    "mcnemar_sample_size",
    "proportion_detectable",
    "proportion_power",
    "proportion_sample_size",
    "simulated_detectable",
    "simulated_power",
    "simulated_sample_size",
    "t_test_detectable",
    "t_test_power",
    "t_test_sample_size",
    "two_proportions_detectable",
    "two_proportions_power",
    "two_proportions_sample_size",
    "z_test_detectable",
    "z_test_power",
    "z_test_sample_size",
]
