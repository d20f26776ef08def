"""What every result can do: print, show in a notebook, give tables, plot and write reports."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Protocol, Self, TypeVar

import numpy as np

from nofluke.core.charts import Chart
from nofluke.core.checks import one_of
from nofluke.core.errors import NoflukeError
from nofluke.core.files import write_atomically
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, plain
from nofluke.core.version import __version__
from nofluke.core.working import Derivation, Working
from nofluke.render.formats import FORMATS, REPORT_SUFFIXES, Format, check_output
from nofluke.render.terminal import Screen, as_text
from nofluke.report.caveats import with_ranked_caveats
from nofluke.report.document import Document
from nofluke.report.working import steps_json, with_working

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes

    from nofluke.table import Table


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """How to get a result again."""

    call: str  # a command line or a Python call
    seed: int | None = None
    source: str = ""
    version: str = __version__
    explained: bool = False  # whether every form of the result shows its working
    # Hashing a large input takes time, so it waits until someone asks.
    fingerprint: Callable[[], str] | None = field(default=None, repr=False, compare=False)

    @classmethod
    def of(
        cls,
        function: str,
        options: Mapping[str, object],
        *,
        data: object = None,
        table: "Table | None" = None,
        seed: int | None = None,
    ) -> Self:
        """Record `nofluke.<function>(data, **options)`, where `table` was read from `data`.

        Options that are None or () are left out, and `seed` stands for any `rng`.

        >>> Provenance.of("compare", {"margin": 0.01, "baseline": None}, data="scores.csv").call
        "nofluke.compare('scores.csv', margin=0.01)"
        """
        arguments = [] if data is None else [_literal(data, "data")]
        arguments += [
            f"{name}={_literal(value, name)}"
            for name, value in {**options, "rng": seed}.items()
            if value is not None and not (isinstance(value, tuple) and not value)
        ]
        return cls(
            call=f"nofluke.{function}({', '.join(arguments)})",
            seed=seed,
            source="" if table is None else table.source,
            fingerprint=None if table is None else table.fingerprint,
        )

    @cached_property
    def sha256(self) -> str:
        """The input's hash, or nothing where there was no input."""
        return self.fingerprint() if self.fingerprint else ""

    def facts(self) -> tuple[tuple[str, str], ...]:
        facts = (
            ("Run", self.call),
            ("Version", f"nofluke {self.version}"),
            ("Random seed", "" if self.seed is None else str(self.seed)),
            ("Input", self.source),
            ("SHA-256", self.sha256),
        )
        return tuple(fact for fact in facts if fact[1])

    def __getstate__(self) -> dict[str, object]:
        """A pickle holds the hash in place of the whole input."""
        return {**vars(self), "sha256": self.sha256, "fingerprint": None}


def _literal(value: object, placeholder: str) -> str:
    """Python source for a plain value. A frame, an array or a function is left as a variable."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if value is None or isinstance(value, str | int | float):
        return repr(value)
    if isinstance(value, list | tuple | range) and len(value) <= 100:
        entries = [_literal(entry, "") for entry in value]
        if all(entries):
            return f"[{', '.join(entries)}]"
    if isinstance(value, Mapping) and placeholder != "data":
        pairs = [(_literal(key, ""), _literal(entry, "")) for key, entry in value.items()]
        if all(map(all, pairs)):
            return "{" + ", ".join(map(": ".join, pairs)) + "}"
    return placeholder


class _HasCaveats(Protocol):
    @property
    def caveats(self) -> tuple[Caveat, ...]: ...


Found = TypeVar("Found", bound=_HasCaveats)
Records = list[dict[str, Any]]  # a flat, unrounded table


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result(ABC, Generic[Found]):
    """The base of what users hold: what an analysis found, and how to get it again."""

    _found: Found
    provenance: Provenance

    @abstractmethod
    def _json(self) -> dict[str, Any]:
        """The JSON's keys. Their values may still be records and arrays."""

    @abstractmethod
    def _document(self, *, full: bool) -> Document: ...

    @abstractmethod
    def _working(self) -> Iterable[Derivation]: ...

    @abstractmethod
    def _records(self) -> dict[str, Records]:
        """Tables by name, the main one first. An empty one is not offered."""

    def _costly_records(self) -> dict[str, Callable[[], Records]]:
        """Further tables, worked out only when asked for."""
        return {}

    @cached_property
    def _derivations(self) -> list[Derivation]:
        return list(self._working())

    def _shown(self, *, full: bool) -> Document:
        return self._finished(self._document(full=full))

    def _reported(self) -> Document:
        return self._shown(full=True)

    def _featuring(self, table: str) -> Self:
        """The same result, showing this table in every format."""
        raise NoflukeError(
            f"{option('table', one_of(table, self.tables, 'table'))} chooses what the csv format "
            f"holds. Add {option('format', 'csv')}."
        )

    def _finished(self, document: Document) -> Document:
        document = with_ranked_caveats(document)
        return with_working(document, self._derivations) if self.provenance.explained else document

    @property
    def caveats(self) -> tuple[Caveat, ...]:
        return self._found.caveats

    def to_dict(self) -> dict[str, Any]:
        """The unrounded result, as `--format json` gives it."""
        content: dict[str, Any] = plain({"format_version": 1, **self._json()})
        if self.provenance.explained:
            content["steps"] = steps_json(self._derivations)
        return content

    def explain(self) -> Working:
        """The working as text, with its `steps`. `explain=True` adds it to every format."""
        from nofluke.render.working import as_working

        return as_working(self._derivations)

    def __str__(self) -> str:
        return as_text(self._shown(full=False), Screen())

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        from nofluke.render.html import as_notebook_html

        return as_notebook_html(self._shown(full=False))

    @property
    def answer(self) -> str:
        """The finding in a sentence or two."""
        return self._document(full=False).answer

    @property
    def tables(self) -> tuple[str, ...]:
        """The names that `table` takes, the main table's first."""
        filled = (name for name, rows in self._records().items() if rows)
        return (*filled, *self._costly_records())

    def table(self, name: str | None = None) -> "pl.DataFrame":
        """One of `tables`, unrounded, as a polars frame."""
        import polars as pl

        return pl.DataFrame(self._rows(name), infer_schema_length=None)

    def plot(self, ax: "Axes | None" = None, *, kind: str | None = None) -> "Axes":
        """Draw the main figure, or the one named `kind`, on `ax` or on a figure of its own."""
        from nofluke.render.figures import draw

        return draw(self._chosen_charts(kind, "kind")[0], ax)

    def render(self, format: Format = "text", *, table: str | None = None) -> str:
        """The result as text, json, markdown, latex, csv (of one of `tables`) or an html page.

        A comparison's `table="scores"` can be had in any format.
        """
        one_of(format, FORMATS, "format")
        if table is not None and format != "csv":
            return self._featuring(table).render(format)
        match format:
            case "text":
                return str(self)
            case "json":
                return json.dumps(self.to_dict(), indent=2, allow_nan=False)
            case "csv":
                from nofluke.render.csv import as_csv

                return as_csv(self._rows(table))
            case "markdown":
                from nofluke.render.markdown import as_comment

                return as_comment(self._shown(full=False))
            case "latex":
                from nofluke.render.latex import as_excerpt

                return as_excerpt(self._shown(full=True))
            case "html":
                from nofluke.render.html import as_page

                return as_page(self._reported(), self.provenance.facts())

    def report(self, path: str | os.PathLike[str]) -> Path:
        """Write a full report as .html, .md or .tex. The last two put their figures beside it."""
        from nofluke.render.reports import report_files

        target = Path(path).expanduser()
        check_output(target, REPORT_SUFFIXES)
        files = report_files(self._reported(), self.provenance.facts(), target)
        for file, content in files.items():
            write_atomically(file, content)
        return target

    def _rows(self, name: str | None) -> Records:
        records = {title: rows for title, rows in self._records().items() if rows}
        costly = self._costly_records()
        name = next(iter(records)) if name is None else one_of(name, [*records, *costly], "table")
        return costly[name]() if name in costly else records[name]

    def _chosen_charts(self, kind: str | None, asked_by: str) -> list[Chart]:
        """The one named `kind`, or else the main ones."""
        charts = self._shown_charts()
        if kind is None:
            return [chart for chart in charts if chart.main] or charts[:1]
        names = [chart.name for chart in charts]
        return [charts[names.index(one_of(kind, names, asked_by))]]

    def _shown_charts(self) -> list[Chart]:
        working = self._derivations if self.provenance.explained else ()
        values = [step.value for each in working for step in each.steps]
        return [*self._charts(), *(value for value in values if isinstance(value, Chart))]

    def _charts(self) -> list[Chart]:
        charts = self._document(full=True).charts()
        if not charts:
            raise NoflukeError("This result has no figure. Its tables hold all that it says.")
        return charts
