"""Reserves a port for one server, whose workers then share it."""

import socket
from contextlib import ExitStack

from stalltree.errors import StalltreeError
from stalltree.rpc.settings import Settings


def reserved(settings: Settings) -> socket.socket:
    """Returns a socket that keeps other servers off the port, even while no worker listens. It accepts nothing.

    SO_REUSEADDR lets a server restart while its old connections linger, but also lets two servers bind the port.
    Only one socket can listen, so `claim` listens until `holder` is bound.
    """
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        with socket.socket(family) as claim, ExitStack() as on_failure:
            claim.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            claim.bind((settings.host, settings.port))
            claim.listen()
            claim.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
            holder = on_failure.enter_context(socket.socket(family))
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
            holder.bind(claim.getsockname())
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 0)
            on_failure.pop_all()
            return holder
    except OSError as error:
        raise StalltreeError(f"cannot listen on {settings.address}: {error.strerror}") from error
