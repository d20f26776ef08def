"""How a table was read."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from nofluke.columns.account import ColumnUse, column_uses, tidy_table
from nofluke.core.results import Caveat
from nofluke.designs import analysis_of
from nofluke.designs.build import Reading
from nofluke.inference.settings import Settings
from nofluke.inference.study import Study


@dataclass(frozen=True, kw_only=True, eq=False)
class ReadingSummary:
    study: Study
    unit: str
    n: int
    extent: str
    columns: Sequence[ColumnUse]
    tidy: pl.DataFrame

    @property
    def caveats(self) -> tuple[Caveat, ...]:
        return self.study.caveats


def summarise(reading: Reading) -> ReadingSummary:
    study, table, found = reading.study, reading.table, reading.found
    analysis = analysis_of(study, Settings())
    if found is None:
        used = {role: column for role, column in study.roles.items() if column in table.columns}
        tidy = pl.DataFrame({role: table.frame[column] for role, column in used.items()})
    else:
        tidy = tidy_table(found, study.roles)
        if "judge" in study.roles:  # the scores are the judge's, though they go by gold's name
            gold = found.layout.table.numbers(study.roles["gold"])[found.rows()]
            tidy = tidy.rename({tidy.columns[-1]: "judge"})
            tidy = tidy.with_columns(gold=pl.Series(gold, nan_to_null=True))
    return ReadingSummary(
        study=study,
        unit=analysis.unit,
        n=analysis.n,
        extent=analysis.extent(),
        columns=column_uses(table, study.roles, reading.request, found.layout if found else None),
        tidy=tidy,
    )
