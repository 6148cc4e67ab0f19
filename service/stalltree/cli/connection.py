"""Opens the backend that reads a command's input and answers it: this process, or a client of a server."""

import sys
import threading
from argparse import Namespace
from typing import TYPE_CHECKING, TypeAlias

from stalltree.api import Local
from stalltree.cli.output import complain
from stalltree.errors import InputError

if TYPE_CHECKING:
    from stalltree.rpc.client import Client

LocalOrClient: TypeAlias = "Local | Client"

_QUIET_SECONDS = 2.0  # A shorter wait for the server is not reported.


def backend_of(arguments: Namespace) -> LocalOrClient:
    if not arguments.server:
        return Local(rules=arguments.rules, hwconfigs=arguments.hwconfigs)
    if arguments.rules or arguments.hwconfigs:
        raise InputError("--rules and --hwconfigs cannot go with --server: a server uses its own")
    from stalltree.rpc.client import Client
    from stalltree.rpc.security import load_token

    client = Client(
        arguments.server,
        timeout=arguments.timeout,
        tls=arguments.tls,
        ca=arguments.tls_ca,
        cert=arguments.tls_cert,
        key=arguments.tls_key,
        token=load_token(arguments.token_file),
    )
    if sys.stderr.isatty():
        timer = threading.Timer(_QUIET_SECONDS, _report_wait, (client, arguments.timeout))
        timer.daemon = True
        timer.start()
    return client


def _report_wait(client: "Client", timeout: float) -> None:
    if cause := client.why_unreachable(timeout):
        complain(f"stalltree: {cause}. Trying again for up to {timeout:g} s")
