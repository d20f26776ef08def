"""Give a function its command's options: as keywords, in its signature and in its help."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar, cast

from nofluke.api.commands import EXPLAIN, Command
from nofluke.core.errors import listing
from nofluke.core.options import Option
from nofluke.core.remedies import as_keywords

Function = TypeVar("Function", bound=Callable[..., Any])

_MEANT = {
    "lower_is_better": "higher_is_better=False",
    **dict.fromkeys(("random_seed", "random_state", "seed"), "rng"),
}


def takes(command: Command) -> Callable[[Function], Function]:
    """The function gets the keywords that were given. None stands for the default, but for `rng`.

    Its docstring has `{options}` on the line where they are to be explained.
    """
    declared = {each.keyword: each for each in (*command.options, EXPLAIN)}

    def decorate(function: Function) -> Function:
        @wraps(function)
        def checked(*data: Any, **keywords: Any) -> Any:
            if unknown := sorted(keywords.keys() - declared.keys() - {"data"}):
                meant = [_MEANT[name] for name in unknown if name in _MEANT]
                guess = f" Did you mean {listing(meant)}?" if meant else ""
                raise TypeError(f"Unknown keyword: {listing(unknown)}.{guess}")
            signature.bind(*data, **keywords)
            explain = keywords.pop("explain", False)
            result = function(
                *data, **{name: value for name, value in keywords.items() if _is_given(name, value)}
            )
            if explain:
                return replace(result, provenance=replace(result.provenance, explained=True))
            return result

        def _is_given(name: str, value: object) -> bool:
            return value is not None or name in ("data", "rng") or declared[name].required

        own = inspect.signature(function)
        parameters = [own.parameters["data"], *map(_parameter, declared.values())]
        signature = checked.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
        explained = "\n".join(map(_explained, declared.values()))
        checked.__doc__ = inspect.cleandoc(function.__doc__ or "").replace("{options}", explained)
        function.__doc__ = checked.__doc__  # for tools that look through wrappers
        return cast(Function, checked)

    return decorate


def _parameter(declared: Option) -> inspect.Parameter:
    default = inspect.Parameter.empty if declared.required else declared.default
    return inspect.Parameter(declared.keyword, inspect.Parameter.KEYWORD_ONLY, default=default)


def _explained(declared: Option) -> str:
    kind = declared.kind.__name__
    if declared.choices:
        kind = "{" + ", ".join(map(repr, declared.choices)) + "}"
    if declared.repeatable:
        kind += f" or list of {kind}"
    if declared.default not in (None, ()):
        kind += f", default {declared.default!r}"
    lines = textwrap.wrap(as_keywords(declared.help), 84)
    return "\n    ".join([f"{declared.keyword} : {kind}", *lines])
