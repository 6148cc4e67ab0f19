"""Spreads the reading of several files over local processes, or over a Dask cluster."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import TypeVar

from stalltree.errors import InputError, StalltreeError

Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10


def mapped(
    function: Callable[[Item], Result], items: Sequence[Item], scheduler: str | None, *, are_quick: bool
) -> list[Result]:
    """Returns the results in the order of the items, and raises the error of the first that fails."""
    if scheduler:
        return _on_cluster(function, items, scheduler)
    if are_quick or len(items) == 1:
        return list(map(function, items))
    from stalltree.readers.program.process_pool import in_processes

    return in_processes(function, items)


def _on_cluster(function: Callable[[Item], Result], items: Sequence[Item], scheduler: str) -> list[Result]:
    if not find_spec("distributed"):
        raise InputError("--scheduler needs Dask: pip install 'stalltree[cluster]'")
    import distributed

    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(f"--scheduler: '{scheduler}' is no address such as tcp://HOST:8786") from error
    except OSError as error:
        raise StalltreeError(f"no Dask scheduler answers at {scheduler}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
            return [future.result() for future in client.map(function, items, pure=False)]
        except StalltreeError:
            raise
        except Exception as error:
            needs = "It needs a worker with this version of Stalltree, and the traces at the same paths"
            raise StalltreeError(f"the cluster at {scheduler} failed: {error}. {needs}") from error
