"""Is this model really better, by how much, and was there enough data to tell?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nofluke.core.errors import NoflukeError
from nofluke.core.version import __version__

if TYPE_CHECKING:
    from nofluke import bayes, mixture, power, stats
    from nofluke.api.agree import agree
    from nofluke.api.anova import anova
    from nofluke.api.compare import compare
    from nofluke.api.gate import gate
    from nofluke.api.interval import interval
    from nofluke.api.plan import plan
    from nofluke.api.read import read
    from nofluke.core.results import Caveat, Interval, Posterior, TestResult

__all__ = [
    "Caveat",
    "Interval",
    "NoflukeError",
    "Posterior",
    "TestResult",
    "__version__",
    "agree",
    "anova",
    "bayes",
    "compare",
    "gate",
    "interval",
    "mixture",
    "plan",
    "power",
    "read",
    "stats",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `nofluke --help` loads no NumPy."""
    if name in ("bayes", "mixture", "power", "sklearn", "stats"):
        return import_module(f"nofluke.{name}")
    if name in ("agree", "anova", "compare", "gate", "interval", "plan", "read"):
        return getattr(import_module(f"nofluke.api.{name}"), name)
    if name in __all__:
        return getattr(import_module("nofluke.core.results"), name)
    raise AttributeError(f"module 'nofluke' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
