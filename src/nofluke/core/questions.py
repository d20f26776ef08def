"""Errors that options can settle, and the search for options that do."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from nofluke.core.errors import NoflukeError, listing, marked, remedies_of
from nofluke.core.options import as_list
from nofluke.core.remedies import as_keywords, option, options, remedies_in

if TYPE_CHECKING:
    from nofluke.core.results import Guess

Options = Mapping[str, Any]

_MOST_STEPS = 4  # questions in a row
_MOST_ROUTES = 4


@dataclass(frozen=True)
class Choice:
    options: Options  # None takes an option away
    meaning: str = ""

    def __str__(self) -> str:
        return options(merged({}, self.options)) + (f" ({self.meaning})" if self.meaning else "")


class Question(NoflukeError):
    """The table can be read in several ways, and each choice settles it.

    With `any_one`, the choices are of one kind, such as scores, and the first serves as an example.
    """

    def __init__(
        self,
        problem: str,
        choices: Iterable[Choice] = (),
        *,
        otherwise: str = "",
        any_one: bool = False,
    ) -> None:
        self.problem, self.choices = problem, tuple(choices)
        self.otherwise, self.any_one = otherwise, any_one
        super().__init__(self.offering(self.choices))

    def offering(self, choices: Sequence[Choice]) -> str:
        advice = f"Pass {listing(choices, most=9, last='or')}." if choices else ""
        if choices and self.any_one:
            advice = f"Choose one, as in {choices[0]}."
        return " ".join(filter(None, (self.problem, advice, self.otherwise)))


def sole_column(source: str, role: str, candidates: Sequence[str], *, noun: str = "") -> str:
    """The one candidate for a role, or else the question which it is."""
    if len(candidates) == 1:
        return candidates[0]
    raise Question(
        f"{source} does not say which column holds the {noun or role}s.",
        [Choice({role: column}) for column in candidates],
        otherwise="" if candidates else f"Pass {option(role)}.",
    )


class Advice(NoflukeError):
    """An error whose advice was tried. Each route is a whole set of options that works."""

    def __init__(self, message: str, routes: Sequence[Options] = ()) -> None:
        super().__init__(message)
        self.routes = tuple(routes)
        if any(len(merged({}, route)) > 1 for route in routes):
            together = " or ".join(
                f"({as_keywords(options(merged({}, route)))})" for route in routes
            )
            self.args = (f"{self.args[0]}\nAll that is needed: {together}.",)


def tried(error: NoflukeError, attempt: Callable[[Options], object], budget: int) -> NoflukeError:
    """The error with only the advice that works, and with the questions that would follow it.

    `attempt` raises unless the further options give a sound reading. `budget` limits its calls.
    """

    def follow(error: NoflukeError, so_far: Options, steps: int) -> tuple[str, list[Options]]:
        nonlocal budget
        question = error if isinstance(error, Question) else None
        offered: list[Choice] = []
        routes: list[Options] = []
        sequel = obstacle = ""
        for choice in _choices(error):
            route = {**so_far, **choice.options, **merged(so_far, choice.options)}
            goes_back = any(isinstance(so_far.get(keyword), str) for keyword in choice.options)
            if goes_back or route == so_far or steps > _MOST_STEPS:
                continue
            if question and question.any_one and offered:
                break
            if budget <= 0:
                offered.append(choice)
                continue
            budget -= 1
            try:
                attempt(route)
                said, found, is_open = "", list[Options]([route]), False
            except NoflukeError as further:
                said, found = follow(further, route, steps + 1)
                is_open = bool(question and question.any_one and _needs_a_value(further))
            if found or is_open or budget <= 0:
                sequel = sequel if offered else said
                offered.append(choice)
                routes += [each for each in found if each not in routes]
            else:
                obstacle = obstacle or (said if said != marked(error) else "")
        message = question.offering(offered) if question else marked(error)
        if offered:
            return f"{message}\nThen: {sequel}" if sequel else message, routes
        is_new = obstacle not in ("", message)
        return f"{message}\nEven with that settled: {obstacle}" if is_new else message, []

    if not _choices(error):
        return error
    message, routes = follow(error, {}, 1)
    return Advice(message, routes[:_MOST_ROUTES])


def merged(given: Options, more: Options) -> dict[str, Any]:
    """Options of the form KEY=VALUE add up. Any other replaces what was given."""
    both = {**given, **more}
    for keyword, new in more.items():
        if isinstance(new, Mapping) and isinstance(old := given.get(keyword), Mapping):
            both[keyword] = {**old, **new}
        elif isinstance(new, Mapping) and old:
            both[keyword] = [*as_list(old), *(f"{key}={value}" for key, value in new.items())]
    return {keyword: value for keyword, value in both.items() if value is not None}


def _choices(error: NoflukeError) -> Sequence[Choice]:
    if isinstance(error, Question):
        return error.choices
    return [Choice({r.option: r.value}) for r in remedies_of(error) if r.value is not None]


def _needs_a_value(error: NoflukeError) -> bool:
    """Whether its one remedy is an option whose value only the user knows."""
    return [remedy.value for remedy in remedies_of(error)] == [None]


def confirming(guesses: "Iterable[Guess]") -> dict[str, Any]:
    """The options that say what was guessed; none unless they cover every guess."""
    remedies = [remedies_in(guess.remedy) for guess in guesses]
    if not all(each and each[0].value is not None for each in remedies):
        return {}
    return {remedy.option: remedy.value for each in remedies for remedy in each}
