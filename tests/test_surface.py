"""The public surface is permanent. surface.txt lists it, a name or an argument a line.

A line may be added, with `python tests/test_surface.py`, but never changed or removed.
The schemas pin the JSON keys.
"""

import ast
import dataclasses
import importlib
import inspect
import re
from pathlib import Path

import click

import nofluke
from nofluke.analyses.comparison.outcomes import Pair, Standing
from nofluke.cli import COMMANDS, main
from nofluke.columns.request import Request
from nofluke.core import limits
from nofluke.core.options import options_of
from nofluke.designs import own_options

ROOT = Path(__file__).parents[1]
PACKAGES = ("stats", "power", "bayes", "mixture", "sklearn")
MODULES = ["nofluke", *(f"nofluke.{name}" for name in PACKAGES)]

# That these functions take the options for reading a table is pinned, but not their defaults.
READING = {*options_of(Request), *own_options(), "sheet", "decimal"}
UNPINNED_DEFAULTS = {
    nofluke.compare: READING,
    nofluke.gate: READING - {"score", "metric"},
    nofluke.plan: READING,
}


def public_names():
    for module in map(importlib.import_module, MODULES):
        yield from ((module.__name__, name, getattr(module, name)) for name in module.__all__)


def arguments(name, function):
    yield name
    for place, argument in enumerate(inspect.signature(function).parameters.values()):
        if argument.name != "self" and argument.kind != argument.VAR_KEYWORD:
            position = "" if argument.kind == argument.KEYWORD_ONLY else f"{place}: "
            default = "" if argument.default is argument.empty else f"={argument.default!r}"
            if argument.name in UNPINNED_DEFAULTS.get(function, ()):
                default = "="
            yield f"{name}({position}{argument.name}{default})"


def members(name, kind):
    yield name
    if dataclasses.is_dataclass(kind):
        yield from (f"{name}.{f.name}" for f in dataclasses.fields(kind) if f.name[0] != "_")
    for ours in (base for base in kind.__mro__ if base.__module__.startswith("nofluke")):
        for attribute, value in vars(ours).items():
            if attribute.endswith("_request") or (attribute[0] == "_" and attribute != "__init__"):
                continue  # the first kind is added by scikit-learn
            if attribute == "__init__" and dataclasses.is_dataclass(kind):
                continue
            if inspect.isfunction(value) or isinstance(value, classmethod):
                yield from arguments(f"{name}.{attribute}", getattr(kind, attribute))
            else:
                yield f"{name}.{attribute}"


def flags(command):
    options = main.get_command(None, command).params
    return [o for o in options if isinstance(o, click.Option)]


def caveat_codes():
    for source in (ROOT / "src").rglob("*.py"):
        for call in ast.walk(ast.parse(source.read_text("utf-8"))):
            if isinstance(call, ast.Call):
                given = [word.value for word in call.keywords if word.arg == "code"]
                given += call.args[:1] if getattr(call.func, "attr", "") == "noting" else []
                yield from (code.value for code in given if isinstance(code, ast.Constant))


def surface():
    lines, returned = set(), {Pair, Standing}
    for module, name, value in public_names():
        if inspect.isclass(value):
            lines.update(members(f"{module}.{name}", value))
        elif inspect.isfunction(value):
            lines.update(arguments(f"{module}.{name}", value))
            returned.add(value.__annotations__["return"])
        else:
            lines.add(f"{module}.{name}")
    listed = [value for _, _, value in public_names()]
    for kind in returned:
        if dataclasses.is_dataclass(kind) and inspect.isclass(kind) and kind not in listed:
            lines.update(members(f"result {kind.__name__}", kind))
    for command in COMMANDS:
        for option in flags(command):
            choices = getattr(option.type, "choices", [""])
            names = option.opts + option.secondary_opts
            lines.update(f"nofluke {command} {n} {c}".strip() for n in names for c in choices)
    return lines | {f"caveat {code}" for code in caveat_codes()}


def page(*names):
    return "".join((ROOT / "docs" / f"{name}.md").read_text("utf-8") for name in names)


def test_nothing_public_is_lost_and_nothing_becomes_public_unnoticed():
    pinned, now = set((ROOT / "tests/surface.txt").read_text("utf-8").splitlines()), surface()
    assert sorted(pinned - now) == [], "programs rely on these"
    assert sorted(now - pinned) == [], "pin these, or make them private"


def test_the_reference_lists_every_name():
    listed = set(re.findall(r"`(?:nofluke\.)?(\w+)", page("api")))
    assert [name for _, name, _ in public_names() if name not in listed] == []


def test_the_manual_explains_every_flag():
    own_pages = {"plan": ["planning"], "anova": ["anova"], "interval": ["intervals"]}
    own_pages["mixture"] = ["mixtures"]
    for command in COMMANDS:
        listed = re.findall(r"--[\w-]+", page("commands", *own_pages.get(command, ())))
        assert [o.opts[0] for o in flags(command) if o.opts[0] not in listed] == []


def test_the_manual_lists_every_caveat_and_no_other():
    cells = re.findall(r"^\| (`.*?) \|", page("caveats"), re.M)
    assert set(re.findall(r"`(\w+)`", " ".join(cells))) == set(caveat_codes())


def test_the_manual_states_every_limit():
    stated = re.findall(r"\| ([\d,]+) \|", page("limits"))
    held = [f"{limit.most:,}" for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    assert sorted(stated) == sorted(held)


if __name__ == "__main__":
    (ROOT / "tests/surface.txt").write_text("\n".join(sorted(surface())) + "\n", "utf-8")
