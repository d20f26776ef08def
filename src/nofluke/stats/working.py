"""Steps that several tests share."""

import math
from collections.abc import Iterator

from nofluke.core.working import Hypothesis, Step
from nofluke.stats.student import t_critical

TAIL_RULES = {"two-sided": "twice the smaller tail", "greater": "upper tail", "less": "lower tail"}


def student_steps(t: float, df: float, hypothesis: Hypothesis) -> Iterator[Step]:
    """From a statistic that follows Student's t or, with infinite `df`, the normal law."""
    letter = "z" if math.isinf(df) else "t"
    if letter == "t":
        yield Step("Degrees of freedom", "of the standard error", df)
    yield Step(letter, f"{hypothesis.centred} / standard error", t)
    critical = float(t_critical(df, hypothesis.area))
    yield Step(
        f"Critical {letter}",
        hypothesis.level,
        -critical if hypothesis.alternative == "less" else critical,
    )
