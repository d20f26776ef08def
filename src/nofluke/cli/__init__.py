"""The nofluke command."""

import atexit
import gc
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import click

from nofluke.api.commands import COMMANDS
from nofluke.cli.flags import FlagCommand
from nofluke.core.errors import NoflukeError, marked
from nofluke.core.remedies import as_flags
from nofluke.core.version import __version__
from nofluke.render.text import printable

INTERRUPTED = 130  # click's own 1 would read as a failed gate


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """Builds a command when it is asked for, and turns refusals into exit 2."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return FlagCommand(COMMANDS[cmd_name]) if cmd_name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            close = get_close_matches(args[0], COMMANDS, n=1)
            meant = close[0] if close else f"compare {args[0]}" if Path(args[0]).exists() else ""
            guess = f" Did you mean 'nofluke {meant}'?" if meant else ""
            ctx.fail(printable(f"No such command '{args[0]}'.{guess}"))
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except NoflukeError as error:
            raise BadInput(printable(as_flags(marked(error)))) from None
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="nofluke")
def main() -> None:
    """Is this model really better, by how much, and was there enough data to tell?"""
    # Searching the imported libraries for garbage would take a quarter of a short command's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
