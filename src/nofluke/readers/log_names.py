"""Which evaluations are of one model: those that agree in all that can change an answer."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

_WEIGHTS = {"pretrained", "revision", "peft", "delta", "subfolder", "gguf_file", "model_path"}
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")  # in a function's repr, and new in every process
_SECRET = re.compile(
    r"key|(.*_)?((api|access|secret)_?key|secret|password|credentials|headers?)"
    r"|((hf|api|access|auth|use_auth|bearer|session)_)?token",
    re.IGNORECASE,
)
_LONGEST_VALUE = 40


@dataclass(frozen=True, kw_only=True)
class Setup:
    """How one model was evaluated on one task."""

    model: str
    task: str
    settings: Mapping[str, Any]
    # Settings that mostly follow from the others, and name a model only where those do not.
    lesser: Mapping[str, Any] = field(default_factory=dict)
    run: object = None  # shared by the tasks that one command evaluated
    prompts: Mapping[Any, str] = field(default_factory=dict)  # by item, the hash of its prompt


def model_names(setups: Sequence[Setup]) -> list[str]:
    """A model evaluated under different settings is several, named by those that differ."""
    settings = [_texts(setup.settings) for setup in setups]
    names = _names(setups, settings)
    lesser = [_texts(setup.lesser) for setup in setups]
    alike = [(name, setup.task) for name, setup in zip(names, setups, strict=True)]
    for key in {key for own in lesser for key in own}:
        values = [own.get(key, "default") for own in lesser]
        if len(set(zip(alike, values, strict=True))) > len(set(alike)):
            for own, value in zip(settings, values, strict=True):
                own[key] = value
    names = _names(setups, settings)
    # Prompts can differ where no recorded setting does, as when a template's code was edited.
    for own, version in zip(settings, _prompt_versions(setups, names), strict=True):
        own["prompts"] = str(version)
    return _names(setups, settings)


def _names(setups: Sequence[Setup], settings: Sequence[Mapping[str, str]]) -> list[str]:
    by_model: dict[str, list[int]] = defaultdict(list)
    for place, setup in enumerate(setups):
        by_model[setup.model].append(place)
    names = {}
    for model, places in by_model.items():
        own = [setups[place] for place in places]
        words: list[list[str]] = [[] for _ in places]
        for key in sorted({key for place in places for key in settings[place]}):
            values = [settings[place].get(key, "default") for place in places]
            for said, value in zip(words, _differences(key, own, values), strict=False):
                said.append(f"{key}={value}")
        for place, said in zip(places, words, strict=True):
            names[place] = f"{model} ({', '.join(said)})" if said else model
    return [names[place] for place in range(len(setups))]


def _differences(key: str, setups: Sequence[Setup], values: Sequence[str]) -> list[str]:
    """What names each evaluation of a model under this setting. Nothing, if they agree.

    Tasks have prompts and limits of their own, so only evaluations of one task can disagree.
    """
    if key in _WEIGHTS:
        return list(map(_shortened, values)) if len(set(values)) > 1 else []
    seen = defaultdict(set)
    for setup, value in zip(setups, values, strict=True):
        seen[setup.task].add(value)
    # A run's tasks stay together, under the values of those in which runs disagree.
    by_run = defaultdict(list)
    for setup, value in zip(setups, values, strict=True):
        if len(seen[setup.task]) > 1:
            by_run[setup.run].append((setup.task, value))
    if not by_run:
        return []
    shown = []
    for setup, value in zip(setups, values, strict=True):
        in_run = by_run.get(setup.run, []) if setup.run else []
        is_sweep = len(dict(in_run)) < len(in_run)  # one command evaluated a task several ways
        if in_run and not is_sweep:
            parts = [each for _, each in sorted(in_run)]
            value = "+".join(parts) if len(set(parts)) > 1 else parts[0]
        shown.append(_shortened(value))
    return shown


def _prompt_versions(setups: Sequence[Setup], names: Sequence[str]) -> list[int]:
    """Evaluations share a version unless they put some item in different words."""
    known: dict[tuple[str, str], list[dict[Any, str]]] = defaultdict(list)
    numbers = []
    for setup, name in zip(setups, names, strict=True):
        versions = known[name, setup.task]
        for version in versions:
            if all(version.get(item, own) == own for item, own in setup.prompts.items()):
                break
        else:
            versions.append(version := {})
        version.update(setup.prompts)
        numbers.append(versions.index(version) + 1)
    return numbers


def _texts(settings: Mapping[str, Any]) -> dict[str, str]:
    """Names are printed, so a credential is never a setting."""
    return {
        key: _ADDRESS.sub(
            "", value if isinstance(value, str) else json.dumps(value, sort_keys=True)
        )
        for key, value in settings.items()
        if value is not None and not _SECRET.fullmatch(key)
    }


def _shortened(text: str) -> str:
    line = text.replace("\n", r"\n")
    if len(line) <= _LONGEST_VALUE and line == " ".join(line.split()):
        return line
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]
    return f"{digest}…{' '.join(line[-20:].split())}"
