"""Work that waits until it is needed."""

from collections.abc import Callable
from functools import cached_property, partial
from importlib import import_module
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class Lazy(Generic[Value]):
    """Runs `compute` on the first call only. Unlike `functools.cache`, it pickles."""

    def __init__(self, compute: Callable[[], Value]) -> None:
        self._compute = compute

    def __call__(self) -> Value:
        return self._value

    @cached_property
    def _value(self) -> Value:
        return self._compute()


def deferred(module: str, name: str) -> Callable[..., Any]:
    """A function or class that is imported only when it is called."""
    return partial(_call, module, name)


def _call(module: str, name: str, *arguments: Any) -> Any:
    return getattr(import_module(module), name)(*arguments)
