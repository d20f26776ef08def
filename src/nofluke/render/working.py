"""The working alone, as `.explain()` gives it."""

from collections.abc import Sequence

from nofluke.core.working import Derivation, Working
from nofluke.render.terminal import Screen, as_text
from nofluke.report.document import Document
from nofluke.report.working import steps_json, working_sections


def as_working(derivations: Sequence[Derivation]) -> Working:
    document = Document(title="", facts=(), answer="", sections=working_sections(derivations))
    working = Working(as_text(document, Screen()))
    working.steps = steps_json(derivations)
    return working
