"""Dispatches the command line to a command, and explains an unknown one."""

from collections.abc import Callable
from typing import Annotated

import typer

from game import __version__
from game.commands.bench import bench
from game.commands.drive import drive
from game.commands.import_model import import_model
from game.commands.listing import list_presets
from game.commands.report import report
from game.commands.run import run_maneuver
from game.commands.soak import soak
from physics.core.errors import InputError, nearest
from physics.core.library import catalog

COMMANDS: dict[str, Callable[..., None]] = {
    "drive": drive,
    "run": run_maneuver,
    "report": report,
    "import": import_model,
    "list": list_presets,
    "bench": bench,
    "soak": soak,
}
HELP_OPTIONS = ["--help", "-h"]
OWN_OPTIONS = [*HELP_OPTIONS, "--version"]
"""Any other option with no command before it belongs to `drive`."""


def dispatch(arguments: list[str], program_name: str) -> int:
    """Runs a command, and returns its exit status. A mistake raises `InputError`."""
    try:
        return _program()(_with_command(arguments), program_name, standalone_mode=False) or 0
    except typer.TyperException as error:
        raise InputError(_explain(error)) from None


def _program() -> typer.Typer:
    program = typer.Typer(
        help="A driving sandbox, and the vehicle physics under it. With no command, it drives.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": HELP_OPTIONS},
    )
    program.callback(invoke_without_command=True)(_own_options)
    for name, command in COMMANDS.items():
        program.command(name)(command)
    return program


def _own_options(
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    if version:
        typer.echo(f"Contact Patch {__version__}")
        raise typer.Exit


def _with_command(arguments: list[str]) -> list[str]:
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in OWN_OPTIONS):
        return ["drive", *arguments]
    if arguments[0] == "help":
        return [*_with_command(arguments[1:] or ["--help"])[:1], "--help"]
    if arguments[0] not in (*COMMANDS, *OWN_OPTIONS):
        choices = [*COMMANDS, *(f"drive {name}" for name in catalog("vehicles"))]
        offer = nearest(arguments[0], choices)
        raise InputError(f"There is no command named '{arguments[0]}'. {offer}")
    return arguments


def _explain(error: typer.TyperException) -> str:
    option, context = getattr(error, "option_name", ""), getattr(error, "ctx", None)
    known = [name for each in context.command.params for name in each.opts] if context else []
    if option and context and option not in known:
        offer = nearest(option, (name for name in (*known, "--help") if name.startswith("-")))
        return f"'{context.info_name}' has no option {option}. {offer}"
    return error.format_message()
