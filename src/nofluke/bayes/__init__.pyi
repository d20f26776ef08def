from .hierarchy import HierarchicalPosterior, hierarchical
from .locations import MeanPosterior, UniformPosterior
from .means import bootstrap, correlated_t
from .ranks import sign, signed_rank
from .rates import PairedPosterior, RatePosterior
from .sequences import DifferenceSequence, RateSequence

__all__ = [
    "DifferenceSequence",
    "HierarchicalPosterior",
    "MeanPosterior",
    "PairedPosterior",
    "RatePosterior",
    "RateSequence",
    "UniformPosterior",
    "bootstrap",
    "correlated_t",
    "hierarchical",
    "sign",
    "signed_rank",
]
