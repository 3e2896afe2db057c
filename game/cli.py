"""The command line: picks the command, and shows a user's mistake as one line."""

import gc
import io
import sys
from collections.abc import Callable, Sequence

import typer

from game.commands.bench import bench
from game.commands.drive import drive
from game.commands.import_model import import_model
from game.commands.listing import list_presets
from game.commands.report import report
from game.commands.run import run_maneuver
from game.commands.soak import soak
from game.commands.terminal import tell
from presets.errors import InputError, nearest

PROGRAM = "contact-patch"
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
# New objects between searches for cycles. Python's 700 searches all through a start's imports.
COLLECTION_THRESHOLD = 50_000
FAILURE, MISTAKE = 1, 2  # exit statuses; the second is that of a usage error


def _program() -> typer.Typer:
    program = typer.Typer(
        help="A driving sandbox, and the vehicle physics under it. With no command, it drives.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": HELP_OPTIONS},
    )
    for name, command in COMMANDS.items():
        program.command(name)(command)
    return program


def _with_command(arguments: list[str]) -> list[str]:
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in HELP_OPTIONS):
        return ["drive", *arguments]
    if arguments[0] not in (*COMMANDS, *HELP_OPTIONS):
        from presets.library import catalog

        choices = [*COMMANDS, *(f"drive {name}" for name in catalog("vehicles"))]
        offer = nearest(arguments[0], choices)
        raise InputError(f"There is no command named '{arguments[0]}'. {offer}")
    return arguments


def _explain(error: Exception) -> str:
    if not isinstance(error, typer.TyperException):
        return str(error)
    option, context = getattr(error, "option_name", ""), getattr(error, "ctx", None)
    known = [name for each in context.command.params for name in each.opts] if context else []
    if option and context and option not in known:
        offer = nearest(option, (name for name in (*known, "--help") if name.startswith("-")))
        return f"'{context.info_name}' has no option {option}. {offer}"
    return error.format_message()


def run(arguments: Sequence[str]) -> int:
    """Runs one command, and returns its exit status."""
    try:
        status = _program()(_with_command(list(arguments)), PROGRAM, standalone_mode=False)
    except (InputError, typer.TyperException) as error:
        tell(f"{PROGRAM}: {_explain(error)}")
        return MISTAKE
    except OSError as error:  # such as a full disk under standard output
        tell(f"{PROGRAM}: {error}")
        return FAILURE
    return status or 0


def main() -> None:
    gc.set_threshold(COLLECTION_THRESHOLD)
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a unit or a name's letter
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))
