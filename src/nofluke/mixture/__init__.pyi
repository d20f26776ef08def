from .driver import EMFit, em
from .gaussian import Mixture, fit
from .intervals import MixtureIntervals, bootstrap
from .raters import Consensus, dawid_skene
from .selection import Selection, likelihood_ratio_test, select

__all__ = [
    "Consensus",
    "EMFit",
    "Mixture",
    "MixtureIntervals",
    "Selection",
    "bootstrap",
    "dawid_skene",
    "em",
    "fit",
    "likelihood_ratio_test",
    "select",
]
