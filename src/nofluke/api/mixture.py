"""What `nofluke mixture` gives. In Python, `nofluke.mixture` works on arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nofluke.analyses.mixture.groups import Groups, find_groups
from nofluke.analyses.mixture.settings import MixtureSettings
from nofluke.api.commands import MIXTURE
from nofluke.api.keywords import takes
from nofluke.api.options import table_from
from nofluke.api.result import Provenance, Result
from nofluke.columns.points import points_in
from nofluke.core.options import values_for
from nofluke.core.results import plain
from nofluke.core.streams import recordable
from nofluke.core.working import Derivation
from nofluke.mixture import Mixture
from nofluke.report.document import Document
from nofluke.report.mixture import mixture_document


@dataclass(frozen=True, kw_only=True, eq=False)
class MixtureResult(Result):
    _groups: Groups
    provenance: Provenance

    def to_dict(self) -> dict[str, Any]:
        groups, fit, settings = self._groups, self._groups.fit, self._groups.settings
        intervals = groups.intervals
        content = {
            "format_version": 1,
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
        return dict(plain(content))

    def _document(self, *, full: bool) -> Document:
        return mixture_document(self._groups, full=full)

    def _working(self) -> Iterable[Derivation]:
        from nofluke.analyses.mixture.working import mixture_working

        return [mixture_working(self._groups)]

    def _records(self) -> dict[str, list[dict[str, Any]]]:
        groups = self._groups
        tables = {
            "components": self._components(),
            "selection": plain(list(map(_quality, groups.candidates))),
            "tests": self._tests(),
            "points": self._points(),
            "trace": [
                {"step": step, "log_likelihood": value}
                for step, value in enumerate(groups.fit.trace.tolist())
            ],
        }
        return {name: rows for name, rows in tables.items() if rows}

    def _components(self) -> list[dict[str, Any]]:
        """A row for each component and column."""
        fit, intervals, rows = self._groups.fit, self._groups.intervals, []
        for c, i in np.ndindex(fit.means.shape):
            row = {"component": c + 1, "column": self._groups.points.columns[i]}
            for ends, source in (("", fit), (("_low", "_high"), intervals)):
                if source is None:
                    continue
                sd = np.sqrt(source.covariances[c, i, i])
                values = {"weight": source.weights[c], "mean": source.means[c, i], "sd": sd}
                for name, value in values.items():
                    keys = [name + end for end in ends] or [name]
                    row.update(zip(keys, np.ravel(value).tolist(), strict=True))
            rows.append(row)
        return rows

    def _tests(self) -> list[dict[str, Any]]:
        return [
            {
                "components": k - 1,
                "against": k,
                "statistic": test.statistic,
                "pvalue": test.pvalue,
                "monte_carlo_error": test.monte_carlo_error,
            }
            for k, test in self._groups.tests.items()
        ]

    def _points(self) -> list[dict[str, Any]]:
        points = self._groups.points
        shares = self._groups.fit.responsibilities(points.values)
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
    seed = recordable(options.get("rng", 0))
    settings = MixtureSettings(**values_for(MixtureSettings, options), rng=seed)
    table = table_from(data, options)
    points = points_in(
        table, options.get("columns", ()), options.get("where"), options.get("missing", "error")
    )
    provenance = Provenance.of("api.mixture.mixture", options, data=data, table=table, seed=seed)
    return MixtureResult(_groups=find_groups(points, settings), provenance=provenance)
