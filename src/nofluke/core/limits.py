"""Limits, well above real use, past which work is refused at once."""

from dataclasses import dataclass

from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option


@dataclass(frozen=True)
class Limit:
    most: int
    what: str
    remedy: str

    def check(self, amount: int, where: str = "") -> None:
        if amount > self.most:
            raise NoflukeError(
                f"{where + ': ' if where else ''}{amount:,} {self.what} is past the limit of "
                f"{self.most:,}. {self.remedy}"
            )


ALL_PAIRS_MODELS = Limit(
    500,
    "models in an all-pairs comparison",
    f"Choose some with {option('only')}, or pass {option('baseline')}.",
)
ANOVA_CELLS = Limit(1_000_000, "ANOVA cells", "Use fewer factors, or group their levels.")
ANOVA_EFFECTS = Limit(
    4_000,
    "effects to solve for in an unbalanced ANOVA",
    f"Lower {option('order')}, or use fewer factors.",
)
ANOVA_FACTORS = Limit(8, "ANOVA factors", f"Fix some with {option('where')}, or leave them out.")
MIXTURE_COMPONENTS = Limit(1_000, "mixture components", "Ask for fewer.")
MIXTURE_ENTRIES = Limit(
    2_000_000, "covariance entries (components × columns²)", "Use fewer columns or components."
)
MIXTURE_KEPT = Limit(10**8, "resampled covariance entries", "Use fewer resamples or columns.")
RATED_MODELS = Limit(2_000, "models in battles", f"Keep fewer with {option('where')}.")
CLASS_CELLS = Limit(
    10**8, "probabilities (items × classes, or raters × classes²)", "Merge rare classes."
)
COUNTED_LABELS = Limit(10_000_000, "labels in a table of counts", "Check that they are counts.")
RESAMPLES = Limit(10_000_000, "resamples", "Ask for fewer.")
RESTARTS = Limit(100_000, "restarts", "Ask for fewer.")
SIMULATED_SCORES = Limit(1_000_000, "simulated scores a model", "Use t_test_power.")
SLICES = Limit(200, "slices", f"Group the values, or choose some with {option('where')}.")
TRIALS = Limit(10**12, "trials", "Check the count.")
JSON_DEPTH = Limit(200, "levels of JSON nesting", "Save the scores as flat records.")
UNPACKED_BYTES = Limit(2**31, "unpacked bytes", "Unpack the file, or split it.")
