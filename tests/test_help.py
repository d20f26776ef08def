"""help() on anything public explains each parameter and shows an example.

test_docs.py runs the examples.
"""

import importlib
import inspect
import re

import pytest

PACKAGES = ("stats", "power", "bayes", "mixture", "sklearn")
MODULES = ["nofluke", *(f"nofluke.{name}" for name in PACKAGES)]
SECTION = re.compile(r"^(?:Parameters|Attributes)\n-+\n((?:.+\n)+)", re.MULTILINE)
ENTRY = re.compile(r"^([*\w, ]+?)(?: : .*)?\n {4}\S", re.MULTILINE)


def is_ours(member):
    return (getattr(member, "__module__", None) or "").startswith("nofluke")


def public_callables():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            public = getattr(module, name)
            if callable(public):
                yield pytest.param(public, id=f"{module.__name__}.{name}")
            if inspect.isclass(public):
                for key, method in inspect.getmembers(public, inspect.isroutine):
                    if not key.startswith("_") and is_ours(method):
                        yield pytest.param(method, id=f"{module.__name__}.{name}.{key}")


def parameters(public):
    if inspect.isclass(public) and not is_ours(public.__init__):
        return set()
    names = inspect.signature(public).parameters
    return {name for name in names if name != "self" and not name.startswith("_")}


def explained(doc):
    entries = ENTRY.findall("".join(SECTION.findall(doc + "\n")))
    return {name.strip(" *") for entry in entries for name in entry.split(",")}


@pytest.mark.parametrize("public", list(public_callables()))
def test_help_explains_each_parameter_and_has_an_example(public):
    doc = inspect.getdoc(public) or ""
    assert explained(doc) == parameters(public)
    assert ">>> " in doc
