"""What `nofluke mixture` gives. In Python, `nofluke.mixture` works on arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from nofluke.analyses.mixture.groups import Groups, find_groups, sds_of
from nofluke.analyses.mixture.settings import MixtureSettings
from nofluke.api.commands import MIXTURE
from nofluke.api.keywords import takes
from nofluke.api.options import table_from
from nofluke.api.result import Provenance, Records, Result
from nofluke.columns.points import points_in
from nofluke.core.options import values_for
from nofluke.core.results import plain
from nofluke.core.streams import recordable
from nofluke.core.working import Derivation
from nofluke.mixture import Mixture
from nofluke.report.document import Document
from nofluke.report.mixture import mixture_document


class MixtureResult(Result[Groups]):
    def _json(self) -> dict[str, Any]:
        groups, fit, settings = self._found, self._found.fit, self._found.settings
        intervals = groups.intervals
        return {
            "columns": groups.points.columns,
            "n": fit.n,
            "covariance": settings.covariance if settings.sigma is None else "known",
            "weights": fit.weights,
            "means": fit.means,
            "covariances": fit.covariances,
            **_quality(fit),
            "iterations": fit.iterations,
            "trace": fit.trace,
            "selection": list(map(_quality, groups.candidates)) or None,
            "tests": self._tests() or None,
            "intervals": intervals and {k: v for k, v in vars(intervals).items() if k != "caveats"},
            "random_seed": settings.rng,
            "caveats": groups.caveats,
        }

    def _document(self, *, full: bool) -> Document:
        return mixture_document(self._found, full=full)

    def _working(self) -> Iterable[Derivation]:
        from nofluke.analyses.mixture.working import mixture_working

        return [mixture_working(self._found)]

    def _records(self) -> dict[str, Records]:
        groups = self._found
        return {
            "components": self._components(),
            "selection": plain(list(map(_quality, groups.candidates))),
            "tests": self._tests(),
            "points": self._points(),
            "trace": [
                {"step": step, "log_likelihood": value}
                for step, value in enumerate(groups.fit.trace.tolist())
            ],
        }

    def _components(self) -> Records:
        """A row for each component and column."""
        fit, intervals, rows = self._found.fit, self._found.intervals, []
        for c, i in np.ndindex(fit.means.shape):
            row = {"component": c + 1, "column": self._found.points.columns[i]}
            row |= plain(
                {"weight": fit.weights[c], "mean": fit.means[c, i], "sd": sds_of(fit)[c, i]}
            )
            if intervals is not None:
                row["weight_low"], row["weight_high"] = intervals.weights[c].tolist()
                row["mean_low"], row["mean_high"] = intervals.means[c, i].tolist()
                row["sd_low"], row["sd_high"] = sds_of(intervals)[c, i].tolist()
            rows.append(row)
        return rows

    def _tests(self) -> Records:
        return [
            {
                "components": k - 1,
                "against": k,
                "statistic": test.statistic,
                "pvalue": test.pvalue,
                "monte_carlo_error": test.monte_carlo_error,
            }
            for k, test in self._found.tests.items()
        ]

    def _points(self) -> Records:
        points = self._found.points
        shares = self._found.fit.responsibilities(points.values)
        likeliest = zip(shares.argmax(axis=1).tolist(), shares.max(axis=1).tolist(), strict=True)
        return [
            {"place": points.table.place(row), "component": c + 1, "probability": share}
            for row, (c, share) in enumerate(likeliest)
        ]


def _quality(fit: Mixture) -> dict[str, Any]:
    names = "components log_likelihood n_parameters bic aic icl converged collapsed"
    return {name: getattr(fit, name) for name in names.split()}


@takes(MIXTURE)
def mixture(data: object, **options: Any) -> MixtureResult:
    """The keywords are the options of `nofluke mixture`."""
    seed = recordable(MIXTURE.value(options, "rng"))
    settings = MixtureSettings(**values_for(MixtureSettings, options), rng=seed)
    table = table_from(data, options)
    columns, missing = MIXTURE.value(options, "columns"), MIXTURE.value(options, "missing")
    points = points_in(table, columns, options.get("where"), missing)
    provenance = Provenance.of("api.mixture.mixture", options, data=data, table=table, seed=seed)
    return MixtureResult(_found=find_groups(points, settings), provenance=provenance)
