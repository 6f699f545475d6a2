"""The ``tellapart`` program: its commands, and how it ends."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

from tellapart.runtime.errors import TellapartError
from tellapart.runtime.files import printable
from tellapart.runtime.progress import always_announce_compilation

BAD_INPUT = 2
_INTERRUPTED, _CLOSED_PIPE, _TERMINATED = 130, 141, 143
COMMANDS = {
    "audit": "Find what limits a GNN on a data set.",
    "compare": "Find the cheapest model that separates two graphs.",
    "hash": "Print a fingerprint for each graph.",
    "features": "Write closed walks, resistances and other features to a file.",
    "simulate": "Run one WL step under a limit on width and precision.",
    "reproduce": "Rerun an experiment of the papers.",
}


def _program(arguments: Sequence[str]) -> App:
    """Build the program. A command's module, with its full help, loads only if it is named."""
    app = App(
        name="tellapart",
        help="What a GNN can and cannot tell apart in your data, and the cheapest fix.\n\n"
        "Example: tellapart audit csl",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    app.register_install_completion_command()
    for name, summary in COMMANDS.items():
        brief = None if name in arguments[:1] else summary
        app.command(f"tellapart.cli.{name}:run", name=name, help=brief)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command and return its exit status. A command may return its own status."""
    always_announce_compilation()
    try:
        status = _program(arguments)(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Quiets the last flush.
        _fail("the pipe was closed before all the output was written")
        return _CLOSED_PIPE
    except CycloptsError as error:
        return _fail(f"{' '.join(str(error).split())} See --help.")
    except (TellapartError, OSError) as error:
        return _fail(error)
    except MemoryError:
        return _fail("out of memory: use a smaller input or a cheaper model")
    return status if isinstance(status, int) else 0


def _fail(message: object) -> int:
    print(f"tellapart: {printable(message)}", file=sys.stderr)
    return BAD_INPUT


def main() -> NoReturn:
    """The entry point of the installed command."""
    gc.set_threshold(100_000)  # Imports make most objects; searching them for cycles is wasted.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(_TERMINATED))  # Temporary files go too.
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
