"""Libraries that only some users need."""

from importlib import import_module
from types import ModuleType

from nofluke.core.errors import NoflukeError


def from_extra(module: str, extra: str, user: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise NoflukeError(
            f"{user} needs {module}, which comes with the '{extra}' extra. In nofluke's folder, "
            f"run: pip install '.[{extra}]'"
        ) from None
