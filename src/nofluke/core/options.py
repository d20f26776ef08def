"""An option is declared once. Its flag, its keyword and both helps follow from that.

`--help` reads the declarations, so the modules that hold them import no NumPy.
"""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from functools import cache
from typing import Any

# The headings of `--help`, in order.
COMMON, COLUMNS, READING, METHOD, OUTPUT = HEADINGS = (
    "Common options",
    "Columns (found by name and value, unless given)",
    "Reading the table",
    "Method",
    "Output",
)


@dataclass(frozen=True)
class Option:
    keyword: str
    help: str
    default: Any = None
    _: KW_ONLY
    kind: type = str  # of one value on the command line; bool makes a switch
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    repeatable: bool = False  # Python takes a list
    # If it has a default as well, the command passes that on, for the function's clearer error.
    required: bool = False
    heading: str = METHOD

    def but(self, **changes: Any) -> "Option":
        """As one command has it."""
        return replace(self, **changes)


def declare(help: str, default: Any = None, *, keyword: str = "", **how: Any) -> Any:
    """A dataclass field that is also an option, under the field's name unless `keyword` is set."""
    return field(default=default, metadata={"option": Option(keyword, help, default, **how)})


def declare_column(help: str, **how: Any) -> Any:
    return declare(help, **{"metavar": "COLUMN", "heading": COLUMNS} | how)


@cache
def options_of(record: type) -> dict[str, Option]:
    """A dataclass's options, by the names of their fields."""
    found = {f.name: f.metadata["option"] for f in fields(record) if "option" in f.metadata}
    return {name: each.but(keyword=each.keyword or name) for name, each in found.items()}


def values_for(record: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the keywords that are a dataclass's options, by the names of their fields."""
    declared = options_of(record).items()
    return {name: given[each.keyword] for name, each in declared if each.keyword in given}


def as_list(given: str | Iterable[Any] | None) -> list[Any]:
    """The values of a repeatable option, which Python also takes singly."""
    return [] if given is None else [given] if isinstance(given, str) else list(given)
