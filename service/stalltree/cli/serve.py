"""`stalltree serve`."""

from argparse import Namespace

from stalltree.errors import InputError
from stalltree.rpc import supervisor
from stalltree.rpc.security import is_loopback, load_tls, load_token, split_address
from stalltree.rpc.settings import Settings

_MAX_WORKERS = 256
_MAX_IDLE_SECONDS = 86_400


def serve(arguments: Namespace) -> None:
    host, port = split_address(arguments.listen)
    tls = load_tls(arguments.tls_cert, arguments.tls_key, arguments.tls_client_ca)
    metrics = split_address(arguments.metrics) if arguments.metrics else None
    if tls.ca and not tls.cert:
        raise InputError("TLS is half set up: --tls-client-ca needs --tls-cert and --tls-key")
    for open_host in filter(None, ("" if tls.cert else host, metrics and metrics[0])):
        if not is_loopback(open_host) and not arguments.insecure:
            raise InputError(f"listening on {open_host} without TLS needs --insecure")
    if arguments.workers > _MAX_WORKERS:
        raise InputError(f"--workers is over the limit of {_MAX_WORKERS}")
    if not 0 < arguments.idle_timeout <= _MAX_IDLE_SECONDS:
        raise InputError(f"--idle-timeout is more than 0 and at most {_MAX_IDLE_SECONDS:,} seconds")
    token = load_token(arguments.token_file)
    folders = arguments.rules, arguments.hwconfigs
    times = arguments.drain, arguments.idle_timeout
    supervisor.serve(Settings(host, port, arguments.workers, *folders, tls, token, metrics, *times))
