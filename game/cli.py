"""The process around a command: its streams, Ctrl-C, and a user's mistake shown as one line.

Nothing heavy is imported up here, so that Ctrl-C is quiet from the start.
"""

import _thread
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Sequence
from types import FrameType

PROGRAM = "contact-patch"
# Allocations between garbage collections. Python's default of 700 slows the imports.
COLLECTION_THRESHOLD = 50_000
FAILURE, MISTAKE, INTERRUPTED = 1, 2, 130  # exit statuses, as shells know them
DELICATE_CODE = ("importlib._bootstrap", "llvmlite.")
"""An exception crashes an extension that is being imported, and is lost in a callback from LLVM."""
RETRY_TIME = 0.01  # s after which Ctrl-C is tried again


def run(arguments: Sequence[str]) -> int:
    """Runs one command, and returns its exit status."""
    from game.commands.program import dispatch
    from game.console.terminal import tell
    from physics.core.errors import InputError

    try:
        return dispatch(list(arguments), PROGRAM)
    except InputError as error:
        tell(f"{PROGRAM}: {error}")
        return MISTAKE
    except OSError as error:  # such as a full disk under standard output
        tell(f"{PROGRAM}: {error}")
    except ImportError as error:
        if not error.path or error.path.endswith(".py"):
            raise
        tell(f"{PROGRAM}: a library of the system is missing. Install it: {error}")
    return FAILURE


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Raises `KeyboardInterrupt`, unless the code that is running cannot take it."""
    while frame and not frame.f_globals.get("__name__", "").startswith(DELICATE_CODE):
        frame = frame.f_back
    if frame is None:
        raise KeyboardInterrupt
    if threading.active_count() == 1:  # no progress display or pool, so nothing to put away
        os._exit(INTERRUPTED)
    threading.Timer(RETRY_TIME, _thread.interrupt_main).start()


def main() -> None:
    try:
        if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # as it is in a background job
            signal.signal(signal.SIGINT, _interrupt)
        gc.set_threshold(COLLECTION_THRESHOLD)
        if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a unit or a letter
            sys.stdout.reconfigure(errors="backslashreplace")
        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = INTERRUPTED
    signal.signal(signal.SIGINT, lambda *_: None)  # all that is left is to put things away
    sys.exit(status)
