"""Gaussian mixtures, and expectation-maximisation for any model with hidden variables."""

from nofluke.mixture.driver import EMFit, em
from nofluke.mixture.gaussian import Mixture, fit
from nofluke.mixture.intervals import MixtureIntervals, bootstrap
from nofluke.mixture.raters import Consensus, dawid_skene
from nofluke.mixture.selection import Selection, likelihood_ratio_test, select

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
