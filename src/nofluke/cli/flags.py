"""A command's declaration as a click command."""

import shlex
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

import click

from nofluke.api.commands import EXPLAIN, Command
from nofluke.cli.output import OUTPUT_OPTIONS, deliver
from nofluke.core.errors import NoflukeError, listing, marked
from nofluke.core.options import HEADINGS, OUTPUT, Option
from nofluke.core.questions import Advice, merged
from nofluke.core.remedies import Remedy, as_flags, flag_of, option

_EXIT_CODES = {"fail": 1, "inconclusive": 3}  # by a gate's outcome


class FlagCommand(click.Command):
    def __init__(self, command: Command) -> None:
        self.declared = (*command.options, EXPLAIN, *OUTPUT_OPTIONS)
        metavar = "PATH..." if command.needs_data else "[PATH...]"
        paths = click.Argument(["paths"], metavar=metavar, nargs=-1, required=command.needs_data)
        flags = map(_flag, self.declared)
        super().__init__(
            command.name, params=[paths, *flags], help=command.help, callback=self._run
        )

    def _run(self, paths: tuple[str, ...], **flags: tuple[Any, ...]) -> None:
        # The defaults are the Python functions' own.
        given = {
            o.keyword: _value(o, flags[o.keyword])
            for o in self.declared
            if flags[o.keyword] or o.required
        }
        output = {o.keyword: given[o.keyword] for o in OUTPUT_OPTIONS if o.keyword in given}
        keywords = {name: value for name, value in given.items() if name not in output}
        function = getattr(import_module(f"nofluke.api.{self.name}"), str(self.name))
        try:
            result = deliver(lambda: function(paths or None, **keywords), **output)
        except Advice as advice:
            lines = [
                self._line(paths, merged(given, route))
                for route in advice.routes
                if route.keys() <= flags.keys()
            ]
            lead = "\n\nTo go on:" if len(lines) == 1 else "\n\nTo go on, one of:"
            raise NoflukeError(marked(advice) + "\n  ".join([lead, *lines]) * bool(lines)) from None
        if code := _EXIT_CODES.get(getattr(result, "outcome", "")):
            sys.exit(code)

    def _line(self, paths: Sequence[str], given: Mapping[str, Any]) -> str:
        flags = (Remedy(keyword, value).flag for keyword, value in given.items())
        return " ".join([shlex.join(["nofluke", str(self.name), *paths]), *flags])

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        headings = {each.keyword: each.heading for each in self.declared} | {"help": OUTPUT}
        for heading in HEADINGS:
            flags = [p for p in self.get_params(ctx) if headings.get(p.name or "") == heading]
            if rows := [row for flag in flags if (row := flag.get_help_record(ctx))]:
                with formatter.section(heading):
                    formatter.write_dl(rows)


def _flag(declared: Option) -> click.Option:
    help, names = as_flags(declared.help), flag_of(declared.keyword)
    if declared.repeatable:
        help += " Repeatable."
    if declared.default not in (None, ()) and declared.kind is not bool:
        help += f"  [default: {declared.default}]"
    if declared.kind is bool:
        if declared.default is None:  # both ways can be said
            names += "/" + Remedy(declared.keyword, False).flag
        return click.Option(
            [names, declared.keyword], is_flag=True, multiple=True, default=(), help=help
        )
    return click.Option(
        [names, declared.keyword],
        type=click.Choice(declared.choices) if declared.choices else declared.kind,
        metavar=declared.metavar,
        multiple=True,  # so that a second value is seen, and not taken in place of the first
        required=declared.required and declared.default is None,
        help=help,
    )


def _value(declared: Option, values: tuple[Any, ...]) -> Any:
    if declared.repeatable:
        return values
    if len(set(values)) > 1:
        said = listing(option(declared.keyword, value) for value in dict.fromkeys(values))
        raise NoflukeError(f"{said} cannot both hold. Give one.")
    return values[0]
