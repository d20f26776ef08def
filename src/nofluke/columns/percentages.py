"""Some models scored in percent, and others in fractions."""

import numpy as np

from nofluke.columns.observations import Observations
from nofluke.core.errors import listing


def noting_mixed_units(found: Observations) -> Observations:
    """Whether some models' scores are all fractions, and about a hundredth of the others'."""
    if np.nanmin(found.values) < 0 or not 1 < np.nanmax(found.values) <= 100:
        return found
    scored = ~np.isnan(found.values)
    codes, values = found.keys["model"].codes[scored], found.values[scored]
    fractional = np.bincount(codes, values > 1, minlength=len(found.models)) == 0
    fractions, rest = values[fractional[codes]], values[~fractional[codes]]
    if not len(fractions) or not rest.mean() / 2 < 100 * fractions.mean() < 2 * rest.mean():
        return found
    if np.median(rest) <= 1 or found.measures or _has_percent_signs(found):
        return found
    return found.noting(
        "mixed_units",
        f"The scores of {listing(np.array(found.models)[fractional])} look like fractions (about "
        f"{fractions.mean():.2g}), and the rest like percentages (about {rest.mean():.3g}). Put "
        "them all in one unit.",
    )


def _has_percent_signs(found: Observations) -> bool:
    """A cell that says 0.8% leaves no doubt."""
    table, columns = found.layout.table, found.layout.columns
    return all(any("%" in cell for cell in table.labels(column).names) for column in columns)
