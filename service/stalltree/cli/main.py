"""The entry point: runs one command, and turns errors into one message and an exit status."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from stalltree.cli.interruption import interruptible
from stalltree.errors import InputError, StalltreeError

FAILURE, BAD_INPUT = 1, 2


def main() -> int:
    _occupy_closed_streams()
    if sys.argv[1:2] == ["serve"]:
        # To a server, SIGHUP means reload. A server that is still starting will find any change by itself.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # Loading creates many objects that stay alive. Searching them for garbage would take a fifth of a run.
    gc.set_threshold(200_000)
    status = None

    @atexit.register  # The first handler runs last, after the libraries have cleaned up.
    def skip_teardown() -> None:
        """Freeing every object would take a twentieth of a run. Output is flushed wherever it is written."""
        if status is not None:
            os._exit(status)

    status = interruptible(lambda: run(sys.argv[1:]))
    return status


def _occupy_closed_streams() -> None:
    """Opens /dev/null for each closed standard stream, whose descriptor would otherwise go to the next file opened."""
    # stdin is opened for writing and stdout for reading, so that using either is still an error.
    for name, access, mode in (("stdin", os.O_WRONLY, "r"), ("stdout", os.O_RDONLY, "w"), ("stderr", os.O_WRONLY, "w")):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, access)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode, errors="backslashreplace"))


def run(argv: Sequence[str]) -> int:
    # These imports are slow, so they come after the signal handlers are set.
    from stalltree.cli.arguments import parse
    from stalltree.cli.output import complain
    from stalltree.figures import shorten
    from stalltree.knowledge.faults import RulesError

    try:
        arguments = parse(list(argv))
        module, function = arguments.run.split(".")
        status: int | None = getattr(import_module(f"stalltree.cli.{module}"), function)(arguments)
    except RulesError as error:
        complain(*(shorten(str(fault), 600) for fault in error.faults))
        return BAD_INPUT
    except StalltreeError as error:
        complain(f"stalltree: {shorten(str(error), 1000)}")
        return BAD_INPUT if isinstance(error, InputError) else FAILURE
    except OSError as error:
        complain(f"stalltree: {error}")
        return FAILURE
    return status or 0
