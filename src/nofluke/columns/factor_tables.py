"""Turn a table into a study of factors: check the columns, average replicates, lay out blocks."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from nofluke.columns.averages import group_means
from nofluke.columns.factors import Factor, FactorStudy, name_empty_cells
from nofluke.columns.keys import Key, determines, joint, key_of
from nofluke.columns.spelling import similar_names
from nofluke.columns.vocabulary import usual_role
from nofluke.core import checks, limits, ties
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.table import Labels, Table

MEASURE = "measure"  # the factor whose levels are the scores, where there are several
_MOST_NUMERIC_LEVELS = 12  # past this, a column of numbers that seldom repeat is a measurement


def build_factor_study(
    table: Table,
    *,
    scores: Sequence[str],
    factors: Sequence[str],
    block: str | None = None,
    missing: str = "error",
) -> FactorStudy:
    checks.one_of(missing, ("error", "drop"), option("missing"))
    scores, factors = [table.find(s) for s in scores], [table.find(f) for f in factors]
    block = None if block is None else table.find(block)
    _check_roles(table, scores, factors, block)
    keys = [*factors, *([] if block is None else [block])]
    _refuse_pooling(table, keys)
    table = _complete_rows(table, scores, keys, missing)
    labels = {name: table.labels(name) for name in keys}
    for name in factors:
        _check_levels(table, name, labels[name])
    cells = math.prod(len(labels[name].names) for name in factors) * len(scores)
    limits.ANOVA_CELLS.check(cells, table.source)

    values = np.column_stack([table.numbers(score) for score in scores])
    if block is None:
        study = _by_row(table, scores, labels, values)
    else:
        study = _by_block(table, scores, labels, values, block, missing)
    if len(scores) == 1:
        study = replace(study, values=study.values[..., 0])
    else:
        measure = Factor(name=MEASURE, levels=tuple(scores), within=True)
        study = replace(study, factors=(*study.factors, measure))
    spelling = similar_names({name: each.names for name, each in labels.items()})
    return replace(study, caveats=(*study.caveats, *spelling, *_independence(table, study)))


def _check_roles(table: Table, scores: list[str], factors: list[str], block: str | None) -> None:
    if not scores or (len(scores) == 1 and not factors):
        remedy = f"Name the column of scores with {option('score')}"
        if scores:
            remedy = f"Name at least one {option('factors')}"
        if not factors:
            remedy += "" if scores else f", and at least one {option('factors')}"
            remedy += f". If each column is a model, repeat {option('score')} for each instead"
        raise NoflukeError(f"{remedy}. {table.source} has {listing(table.columns, most=20)}.")
    named = [*scores, *factors, block]
    if twice := [name for name in table.columns if named.count(name) > 1]:
        raise NoflukeError(
            f"The column {twice[0]!r} is named twice. Give it once, as a score, factor or block."
        )
    if len(scores) > 1 and MEASURE in (*factors, block):
        raise NoflukeError(
            f"Several scores form a factor called {MEASURE!r}. Rename the column of that name."
        )
    limits.ANOVA_FACTORS.check(len(factors) + (len(scores) > 1))


def _refuse_pooling(table: Table, keys: list[str]) -> None:
    for column in table.hints.choose_one:
        if column not in keys and len(values := table.rivals(column)) > 1:
            raise NoflukeError(
                f"{table.source}: the values of {column!r} must not be pooled. Make it a "
                f"{option('factors')}, or choose one, as in "
                f"{option('where', {column: values[0]})}."
            )


def _complete_rows(table: Table, scores: list[str], keys: list[str], missing: str) -> Table:
    blanks = {name: np.isnan(table.numbers(name)) for name in scores}
    blanks |= {name: table.labels(name).codes < 0 for name in keys}
    incomplete = np.logical_or.reduce(list(blanks.values()))
    columns = listing([repr(name) for name, blank in blanks.items() if blank.any()], last="or")
    if incomplete.all():
        raise NoflukeError(f"{table.source} has no row with a value in {columns or 'it'}.")
    if not incomplete.any():
        return table
    rows = np.flatnonzero(incomplete)
    if missing == "error":
        others = f", and in {counted(len(rows) - 1, 'other row')}" if len(rows) > 1 else ""
        raise NoflukeError(
            f"A value of {columns} is missing at {table.place(rows[0])}{others}. Fill it in, or "
            f"pass {option('missing', 'drop')}."
        )
    message = (
        f"Left out {counted(len(rows), 'row')} with no value of {columns}. If failed runs are the "
        "ones missing, the rest look better than they are."
    )
    return table.filter(~incomplete).noting(Caveat(code="missing_dropped", message=message))


def _check_levels(table: Table, name: str, labels: Labels) -> None:
    levels, lone = len(labels.names), int(np.sum(key_of(labels).counts() == 1))
    if levels == 1:
        raise NoflukeError(
            f"{table.source}: the factor {name!r} has one level, {labels.names[0]!r}, so there is "
            "nothing to compare. Leave it out, or choose rows that hold other levels."
        )
    if levels > _MOST_NUMERIC_LEVELS and 4 * lone > levels and table.is_numeric(name):
        raise NoflukeError(
            f"{table.source}: {name!r} looks continuous, with {levels:,} different numbers in "
            f"{len(table):,} rows. A factor needs levels that repeat: group its values into a few "
            f"ranges, or give it as a {option('score')}."
        )
    if lone == levels:
        raise NoflukeError(
            f"{table.source}: every row has its own level of {name!r}, so nothing measures the "
            f"noise. Add repeated runs, or choose another {option('factors')}."
        )


def _role(table: Table, column: str) -> str | None:
    hinted = (role for role, name in table.hints.roles.items() if name == column)
    return next(hinted, usual_role(column))


def _factor(table: Table, name: str, labels: Labels, *, within: bool) -> Factor:
    datasets = _role(table, name) == "dataset"
    return Factor(name=name, levels=labels.names, within=within, names_datasets=datasets)


def _by_row(
    table: Table, scores: list[str], labels: dict[str, Labels], values: Floats
) -> FactorStudy:
    codes = np.array([each.codes for each in labels.values()], dtype=np.int64)
    codes = codes.reshape(len(labels), len(values))
    order = np.lexsort((*values.T, *codes[::-1]))  # so that not even rounding follows row order
    return FactorStudy(
        scores=tuple(scores),
        factors=tuple(_factor(table, name, each, within=False) for name, each in labels.items()),
        block="row" if len(scores) > 1 else None,
        blocks=(),
        values=values[order],
        codes=codes.T[order],
        caveats=table.caveats,
    )


def _by_block(
    table: Table,
    scores: list[str],
    labels: dict[str, Labels],
    values: Floats,
    block: str,
    missing: str,
) -> FactorStudy:
    blocks = key_of(labels[block])
    if blocks.size < 2:
        raise NoflukeError(
            f"{table.source}: {option('block')} needs at least 2 blocks, and {block!r} has only "
            f"{labels[block].names[0]!r}. Leave out {option('block')} to compare runs within it."
        )
    factors = [
        _factor(table, name, each, within=not determines(blocks, key_of(each)))
        for name, each in labels.items()
        if name != block
    ]
    axes = {block: labels[block].names} | {f.name: f.levels for f in factors if f.within}
    shape = tuple(map(len, axes.values()))
    limits.ANOVA_CELLS.check(math.prod(shape) * len(scores), table.source)
    cells = np.ravel_multi_index([labels[name].codes for name in axes], shape)
    counts = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)

    if gaps := name_empty_cells(axes, counts > 0):
        whole = counts.reshape(blocks.size, -1).min(axis=1) > 0
        if missing == "error" or whole.sum() < 2:
            raise NoflukeError(_gaps_message(table, gaps, block, int(whole.sum())))
        lost = [name for name, kept in zip(labels[block].names, whole, strict=True) if not kept]
        message = (
            f"Left out {counted(len(lost), 'incomplete block')} of {block} ({listing(lost)}). "
            f"The conclusions rest on the other {whole.sum():,}."
        )
        rest = table.filter(whole[blocks.codes]).noting(
            Caveat(code="blocks_dropped", message=message)
        )
        kept = {name: rest.labels(name) for name in labels}
        for factor in factors:
            _check_levels(rest, factor.name, kept[factor.name])
        return _by_block(rest, scores, kept, values[whole[blocks.codes]], block, missing)

    key = Key(cells, counts.size)
    means = [ties.keep_precision(group_means(column, key), column) for column in values.T]
    between = [labels[f.name].codes[blocks.members()] for f in factors if not f.within]
    return FactorStudy(
        scores=tuple(scores),
        factors=tuple(factors),
        block=block,
        blocks=labels[block].names,
        values=np.column_stack(means).reshape(*shape, len(scores)),
        codes=np.array(between, dtype=np.int64).reshape(len(between), blocks.size).T,
        averaged=(int(counts.min()), int(counts.max())),
        caveats=table.caveats,
    )


def _gaps_message(table: Table, gaps: str, block: str, whole: int) -> str:
    remedy = (
        f"Add the scores, or pass {option('missing', 'drop')} to keep the {whole:,} complete "
        "blocks."
        if whole >= 2
        else (
            f"Fewer than 2 blocks are complete: add the scores, or give {block!r} as a "
            f"{option('factors')}."
        )
    )
    return f"{table.source}: each block needs every level, but no score exists for {gaps}. {remedy}"


def _independence(table: Table, study: FactorStudy) -> Iterator[Caveat]:
    """Where the columns' names suggest that the units are not what the user has in mind."""
    names = [factor.name for factor in study.factors if factor.levels != study.scores]
    for factor in study.factors:
        if factor.names_datasets:
            yield Caveat(
                code="fixed_datasets",
                message=f"{factor.name} is a factor, so the conclusions hold for these "
                f"{counted(len(factor.levels), 'data set')} only. To generalise to others like "
                f"them, give it as {option('block', factor.name)}.",
            )
    # Blocks other than folds and repeats, such as data sets, average the folds away.
    folds_averaged = study.blocks and _role(table, study.block or "") not in ("fold", "run")
    for column in table.columns:
        role = _role(table, column)
        if role not in ("dataset", "fold") or len(table.labels(column).names) < 2:
            continue
        if role == "fold" and not folds_averaged:
            yield Caveat(
                code="folds_overlap",
                message=f"If {column} numbers the folds of a cross-validation, their training "
                "sets overlap and these p-values are too small. nofluke compare corrects for that.",
            )
        elif role == "dataset" and column not in names and _pools(table, study, names, column):
            yield Caveat(
                code="pooled_datasets",
                message=f"Scores that share a value of {column} are treated as independent, which "
                f"they seldom are. Pass {option('block', column)}.",
            )


def _pools(table: Table, study: FactorStudy, factors: list[str], column: str) -> bool:
    """Whether several units share a data set that neither the factors nor the blocks tell."""
    datasets = key_of(table.labels(column))
    if study.blocks or datasets.size == len(table):
        return False
    keys = [key_of(table.labels(name)) for name in factors]
    return not (keys and determines(joint(*keys), datasets))
