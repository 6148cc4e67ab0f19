"""Addresses, certificates and tokens, checked before anything listens or connects."""

import ipaddress
import os
import re
import ssl
from typing import NamedTuple

from stalltree.decoding import text_of
from stalltree.errors import InputError
from stalltree.knowledge.snapshot import read_small

File = str | os.PathLike[str]

_TOKEN_VARIABLE = "STALLTREE_TOKEN"


class Tls(NamedTuple):
    """PEM contents. `ca` is what the other side's certificate is checked against."""

    cert: bytes | None
    key: bytes | None
    ca: bytes | None


def split_address(address: str) -> tuple[str, int]:
    match = re.fullmatch(r"(?:\[([0-9a-fA-F:.]+)\]|([\w.-]+)):([0-9]{1,5})", address)
    if not match or int(match[3]) > 65535:
        raise InputError(f"'{address}' is not HOST:PORT, such as 127.0.0.1:50051")
    return match[1] or match[2], int(match[3])


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def load_tls(cert: File | None, key: File | None, ca: File | None) -> Tls:
    if bool(cert) != bool(key):
        raise InputError("TLS is half set up: a certificate and its key must be given together")
    tls = Tls(*(_read(path) if path else None for path in (cert, key, ca)))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        if cert:
            context.load_cert_chain(cert, key, password="")
    except ssl.SSLError:
        raise InputError(f"{cert} and {key} are not a certificate and its unencrypted key, in PEM") from None
    try:
        if tls.ca:
            context.load_verify_locations(cadata=tls.ca.decode("ascii", "ignore"))
    except (ssl.SSLError, ValueError):
        raise InputError(f"{ca}: not a certificate in PEM") from None
    return tls


def load_token(path: File | None) -> str:
    """Reads the token from the file, or else from STALLTREE_TOKEN. No flag takes it, as `ps` would show the value."""
    if path is not None:
        return checked_token(text_of(_read(path)), str(path))
    return checked_token(os.environ[_TOKEN_VARIABLE], _TOKEN_VARIABLE) if _TOKEN_VARIABLE in os.environ else ""


def checked_token(token: str, origin: str) -> str:
    if not re.fullmatch(r"[!-~]{1,4096}", token := token.strip()):
        raise InputError(f"{origin}: a token is one word of printable ASCII, and is not empty")
    return token


def _read(path: File) -> bytes:
    data = read_small(path, "a certificate, a key or a token")
    if not data.strip():
        raise InputError(f"{path}: is empty, where a certificate, a key or a token should be")
    return data
