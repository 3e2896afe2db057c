"""Tells the user, on standard error, that the kernels are compiling."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from numba.core import event

from physics import warm_up

COMPILING = (
    "Compiling the physics for this machine. This happens once, and takes about half a minute"
)


class _CompileWatcher(event.Listener):  # type: ignore[misc]
    def __init__(self, display: ExitStack) -> None:
        self._display, self.has_begun = display, False

    def on_start(self, _: object) -> None:
        if self.has_begun:
            return
        self.has_begun = True
        # Imported only for a compile, since Rich would slow every start.
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

        console = Console(stderr=True)
        if not console.is_terminal:
            console.out(f"{COMPILING}.", highlight=False)
            return
        columns = SpinnerColumn(), COMPILING, TimeElapsedColumn()
        spinner = Progress(*columns, console=console, transient=True, redirect_stdout=False)
        self._display.enter_context(spinner).add_task("")

    def on_end(self, _: object) -> None:
        pass


@contextmanager
def compile_progress() -> Iterator[_CompileWatcher]:
    """Shows progress from when a kernel starts to compile until the block ends.

    With the kernels cached it shows nothing.
    """
    with ExitStack() as display:
        watcher = _CompileWatcher(display)
        with event.install_listener("numba:compile", watcher):
            yield watcher


def load_kernels() -> None:
    """Loads the kernels now, or compiles them with progress shown."""
    with compile_progress():
        warm_up()
