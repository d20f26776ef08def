"""A command's declaration as a click command."""

import sys
from importlib import import_module
from typing import Any

import click

from nofluke.api.commands import Command
from nofluke.cli.output import OUTPUT_OPTIONS, deliver
from nofluke.core.options import HEADINGS, OUTPUT, Option
from nofluke.core.remedies import Remedy, as_flags, flag_of

_EXIT_CODES = {"fail": 1, "inconclusive": 3}  # by a gate's outcome


class FlagCommand(click.Command):
    def __init__(self, command: Command) -> None:
        self.declared = (*command.options, *OUTPUT_OPTIONS)
        metavar = "PATH..." if command.needs_data else "[PATH...]"
        paths = click.Argument(["paths"], metavar=metavar, nargs=-1, required=command.needs_data)
        flags = map(_flag, self.declared)
        super().__init__(
            command.name, params=[paths, *flags], help=command.help, callback=self._run
        )

    def _run(self, paths: tuple[str, ...], **flags: Any) -> None:
        # The defaults are the Python functions' own.
        given = {each.keyword: each.default for each in self.declared if each.required}
        given |= {name: value for name, value in flags.items() if value not in (None, ())}
        output = {o.keyword: given.pop(o.keyword) for o in OUTPUT_OPTIONS if o.keyword in given}
        function = getattr(import_module(f"nofluke.api.{self.name}"), str(self.name))
        result = deliver(lambda: function(paths or None, **given), **output)
        if code := _EXIT_CODES.get(getattr(result, "outcome", "")):
            sys.exit(code)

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
        return click.Option([names, declared.keyword], is_flag=True, default=None, help=help)
    return click.Option(
        [names, declared.keyword],
        type=click.Choice(declared.choices) if declared.choices else declared.kind,
        metavar=declared.metavar,
        multiple=declared.repeatable,
        required=declared.required and declared.default is None,
        help=help,
    )
