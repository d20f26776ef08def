"""python -m benchmarks.speed [AREA ...]: race nofluke against its peers."""

import sys

from benchmarks.speed.timing import main

AREAS = (
    "resampling",
    "items",
    "suite",
    "battles",
    "raters",
    "outputs",
    "in_time",
    "bayes",
    "anova",
    "mixture",
    "scale",
)

if __name__ == "__main__":
    main(sys.argv[1:] or AREAS)
