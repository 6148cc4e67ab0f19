"""Who reads the input of a command and answers it: this process, or a client of a server."""

import sys
from argparse import Namespace
from typing import TYPE_CHECKING, TypeAlias

from stalltree.api import Local
from stalltree.cli.output import complain
from stalltree.errors import InputError

if TYPE_CHECKING:
    from stalltree.rpc.client import Client

LocalOrClient: TypeAlias = "Local | Client"


def backend_of(arguments: Namespace) -> LocalOrClient:
    if not arguments.server:
        return Local(rules=arguments.rules, hwconfigs=arguments.hwconfigs)
    if arguments.rules or arguments.hwconfigs:
        raise InputError("--rules and --hwconfigs cannot go with --server: a server uses its own")
    from stalltree.rpc.client import Client
    from stalltree.rpc.security import load_token

    return Client(
        arguments.server,
        timeout=arguments.timeout,
        tls=arguments.tls,
        ca=arguments.tls_ca,
        cert=arguments.tls_cert,
        key=arguments.tls_key,
        token=load_token(arguments.token_file),
        on_wait=_tell_of_wait,
    )


def _tell_of_wait(message: str) -> None:
    if sys.stderr.isatty():
        complain(f"stalltree: {message}")
