import threading

import grpc
import pytest
import trustme

import stalltree
from helpers import TRANSPOSE
from serving import Server


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("keys"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca")
    for name, issuer in (("server", authority), ("client", authority), ("stranger", trustme.CA())):
        issued = issuer.issue_cert("127.0.0.1")
        issued.cert_chain_pems[0].write_to_path(folder / name)
        issued.private_key_pem.write_to_path(folder / f"{name}.key")
    (folder / "token").write_text("open-sesame\n")
    return folder


@pytest.fixture(scope="module")
def guarded(keys):
    tls = "--tls-cert", keys / "server", "--tls-key", keys / "server.key", "--tls-client-ca", keys / "ca"
    with Server(*tls, "--token-file", keys / "token") as server:
        yield server


def test_certificates_and_token_let_a_client_in(cli, guarded, keys):
    tls = "--tls-ca", keys / "ca", "--tls-cert", keys / "client", "--tls-key", keys / "client.key"
    result = cli("analyze", TRANSPOSE, "--server", guarded.address, *tls, "--token-file", keys / "token")
    assert result == cli("analyze", TRANSPOSE)


@pytest.mark.parametrize(
    ("ca", "cert", "token", "message"),
    [
        ("ca", "client", "", "UNAUTHENTICATED"),
        ("ca", "client", "open-barley", "UNAUTHENTICATED"),
        ("ca", "stranger", "open-sesame", "cannot reach"),
        ("ca", "", "open-sesame", "cannot reach"),
        ("stranger", "client", "open-sesame", "cannot reach"),
        ("", "", "open-sesame", "cannot reach"),
    ],
)
def test_anything_less_is_turned_away(ca, cert, token, message, guarded, keys):
    files = {"ca": ca and keys / ca, "cert": cert and keys / cert, "key": cert and keys / f"{cert}.key"}
    client = stalltree.Client(guarded.address, token=token, timeout=2, **files)
    with client, pytest.raises(stalltree.StalltreeError, match=message):
        client.list_knowledge()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--tls-cert server", "half set up"),
        ("--tls-key server.key", "half set up"),
        ("--tls-client-ca ca", "half set up"),
        ("--tls-cert server --tls-key client.key", "not a certificate and its"),
        ("--token-file server", "a token is one word"),
        ("--listen 0.0.0.0:0", "needs --insecure"),
        ("--metrics 0.0.0.0:0", "needs --insecure"),
        ("--listen 50051", "is not HOST:PORT"),
        ("--idle-timeout 0", "more than 0"),
    ],
)
def test_an_unsafe_set_up_is_refused(flags, message, cli, keys, monkeypatch):
    monkeypatch.chdir(keys)
    monkeypatch.setattr("stalltree.rpc.supervisor.serve", lambda _: pytest.fail("it would have listened"))
    result = cli("serve", *flags.split())
    assert (result.status, message in result.err) == (2, True)


SERVER_FILES = {
    "--tls-cert": "server",
    "--tls-key": "server.key",
    "--tls-client-ca": "ca",
    "--token-file": "token",
}
CLIENT_FILES = {"--tls-ca": "ca", "--tls-cert": "client", "--tls-key": "client.key", "--token-file": "token"}
# By name: what stands in for a good file, and the cause that the message must give.
BAD_VALUES = {
    "an unset variable": (lambda write: "", "the value is empty"),
    "an empty file": (lambda write: write("bad", ""), "bad: is empty"),
    "a blank file": (lambda write: write("bad", " \r\n"), "bad: is empty"),
    "an absent file": (lambda write: "absent", "absent: No such file"),
    "a folder": (lambda write: write("bad/file", "").parent, "bad: Is a directory"),
    "an endless file": (lambda write: "/dev/zero", "/dev/zero: over the limit"),
    "a broken file": (
        lambda write: write("bad", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"),
        "bad",
    ),
    "bytes": (lambda write: write("bad", bytes(range(128, 256))), "bad"),
}


@pytest.mark.parametrize(("value", "cause"), BAD_VALUES.values(), ids=BAD_VALUES)
@pytest.mark.parametrize("is_server", [True, False], ids=["server", "client"])
def test_no_bad_option_switches_a_protection_off(is_server, value, cause, cli, keys, write, guarded, monkeypatch):
    monkeypatch.chdir(keys)
    monkeypatch.setattr("stalltree.rpc.supervisor.serve", lambda _: pytest.fail("it would have listened"))
    command, files = (
        (["serve"], SERVER_FILES) if is_server else (["rules", "list", "--server", guarded.address], CLIENT_FILES)
    )
    for flag in files:
        result = cli(*command, *(word for option in (files | {flag: value(write)}).items() for word in option))
        assert (flag, result.status, cause in result.err, result.err.count("\n")) == (flag, 2, True, 1)


@pytest.mark.parametrize("flag", ["--rules", "--hwconfigs"])
def test_an_empty_folder_name_does_not_serve_the_current_one(flag, cli, monkeypatch):
    monkeypatch.setattr("stalltree.rpc.supervisor.serve", lambda _: pytest.fail("it would have listened"))
    result = cli("serve", flag, "")
    assert (result.status, "the value is empty" in result.err) == (2, True)


def test_an_empty_token_variable_is_refused(cli, monkeypatch):
    monkeypatch.setattr("stalltree.rpc.supervisor.serve", lambda _: pytest.fail("it would have listened"))
    monkeypatch.setenv("STALLTREE_TOKEN", "")
    result = cli("serve")
    assert (result.status, "STALLTREE_TOKEN: a token is one word" in result.err) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_token_saved_on_windows_lets_a_client_in(encoding, cli, guarded, keys, write):
    tls = "--tls-ca", keys / "ca", "--tls-cert", keys / "client", "--tls-key", keys / "client.key"
    token = write("token", "open-sesame\r\n".encode(encoding))
    assert cli("hardware", "list", "--server", guarded.address, *tls, "--token-file", token).status == 0


def test_the_packs_are_behind_the_token(guarded, keys):
    client = stalltree.Client(guarded.address, ca=keys / "ca", cert=keys / "client", key=keys / "client.key")
    with client, pytest.raises(stalltree.StalltreeError, match="UNAUTHENTICATED"):
        client.read(TRANSPOSE)


def test_a_caller_without_the_token_is_refused_before_it_sends_a_request(guarded, keys):
    credentials = grpc.ssl_channel_credentials(*((keys / name).read_bytes() for name in ("ca", "client.key", "client")))
    released = threading.Event()
    with grpc.secure_channel(guarded.address, credentials) as channel:
        call = channel.stream_stream("/stalltree.v1.DiagnosisService/Diagnose")(iter(released.wait, True), timeout=20)
        assert call.code() == grpc.StatusCode.UNAUTHENTICATED
    released.set()


def test_a_token_never_leaves_the_machine_in_clear():
    with pytest.raises(stalltree.InputError, match="only over TLS"):
        stalltree.Client("server.invalid:50051", token="open-sesame")
