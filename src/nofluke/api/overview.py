"""What nofluke.compare gives for several scores or slices."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from nofluke.analyses.comparison.caveats import not_compared
from nofluke.analyses.comparison.outcomes import Comparison, Pair
from nofluke.analyses.comparison.overview import Overview, compare_parts
from nofluke.analyses.comparison.working import comparison_working
from nofluke.api import comparison_json
from nofluke.api.compare import CompareResult
from nofluke.api.parts import read_parts, read_whole, shared_settings
from nofluke.api.result import Provenance, Records
from nofluke.core.charts import Chart
from nofluke.core.errors import NoflukeError
from nofluke.core.results import plain
from nofluke.core.working import Derivation
from nofluke.inference.analysis import Supplement
from nofluke.report.document import Document
from nofluke.report.overview import overview_document
from nofluke.report.overview_blocks import overview_chart
from nofluke.table import Table


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class OverviewResult(CompareResult):
    """`models` and `pairs` are those of all slices together. Several scores have only `parts`."""

    _overview: Overview

    @property
    def best(self) -> tuple[str, ...] | None:
        return self._found.best if self._overview.whole else None

    def pair(self, a: str, b: str) -> Pair:
        if self._overview.whole is None:
            name = next(iter(self._overview.parts))
            raise NoflukeError(f"Each part has its own pairs, as in parts[{name!r}].pair(...).")
        return super().pair(a, b)

    def _json(self) -> dict[str, Any]:
        overview = self._overview
        content = comparison_json.as_dict(self._found)
        content |= comparison_json.reading_json([each.study for each in overview.comparisons])
        content |= {"by": overview.by, "best": self.best}
        if not overview.is_one_score:
            content |= dict.fromkeys(("score", "higher_is_better"))
        if len({part["margin"] for part in content["parts"]}) > 1:
            content["margin"] = None
        return content | {"variation": overview.variations} | self._scores_json()

    def _scored_parts(self) -> dict[str, Comparison]:
        return dict(self._overview.parts)

    def _document(self, *, full: bool) -> Document:
        return overview_document(self._overview, full=full)

    def _working(self) -> Iterator[Derivation]:
        for name, part in self._overview.parts.items():
            for each in comparison_working(part):
                yield replace(each, title=f"{each.title}, in {name}")

    def _records(self) -> dict[str, Records]:
        records = comparison_json.as_records(self._found)
        tables = {
            "parts": records.pop("parts"),
            "part_models": [
                {"part": name} | plain(model)
                for name, part in self._overview.parts.items()
                for model in part.models
            ],
            "variation": plain(self._overview.variations),
        }
        return tables | records

    def _costly_records(self) -> dict[str, Callable[[], Records]]:
        return {"scores": self._score_records}

    def _charts(self) -> list[Chart]:
        return [overview_chart(self._overview)]


def compare_several(table: Table, options: Mapping[str, Any], data: object) -> OverviewResult:
    settings, refusals = shared_settings(options), dict[str, NoflukeError]()
    parts = read_parts(table, options, refusals)
    whole = read_whole(table, options, parts)
    overview = compare_parts(parts, whole, settings, not_compared(refusals))
    head = overview.whole or _without_findings(overview)
    return OverviewResult(
        _found=replace(head, parts=overview.parts, caveats=overview.caveats),
        _overview=overview,
        provenance=Provenance.of("compare", options, data=data, table=table, seed=settings.seed),
    )


def _without_findings(overview: Overview) -> Comparison:
    """How the parts were read and judged, for the keys that every result has."""
    return replace(
        overview.comparisons[0],
        n=min(each.n for each in overview.comparisons),
        models=(),
        pairs=(),
        omnibus=None,
        critical_difference=None,
        bayes=None,
        supplement=Supplement(),
    )
