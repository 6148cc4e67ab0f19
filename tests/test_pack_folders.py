"""Every file of a rule or hardware folder is used or refused, all from one revision, and no path reaches an answer."""

import errno
import os
from pathlib import Path

import pytest

import stalltree
from helpers import TRANSPOSE
from serving import Server, until
from stalltree.knowledge import snapshot as snapshots
from stalltree.knowledge.snapshot import snapshot
from stalltree.rpc.reloader import Reloader

CHIP = "[chip]\nextends = h100\n"
LATIN = os.fsdecode(b"caf\xe9")


def rule(name):
    return f"subject: nvidia.kernel\nnotices: [{{id: team.{name}, code: team, when: 'true', say: {name}}}]\n"


def own(files):
    return {file.name: file.text for file in files if file.layer}


def team_says(backend):
    notices = backend.diagnose(backend.read(TRANSPOSE)).diagnoses[0].notices
    return sorted(notice.message for notice in notices if notice.code == "team")


def point(link, target):
    link.with_name(".new").symlink_to(target)
    link.with_name(".new").replace(link)


def test_linked_subfolders_are_followed(write, tmp_path):
    write("shared/deep/b.yaml", rule("b"))
    write("shared/mine.ini", CHIP)
    pack = write("pack/a.yaml", rule("a")).parent
    (pack / "team").symlink_to("../shared")
    here = stalltree.Local(rules=[pack], hwconfigs=[pack])
    assert team_says(here) == ["a", "b"]
    assert "mine" in [chip.name for chip in here.list_knowledge().hardware]


def test_a_folder_is_read_once_under_its_own_name(write):
    pack = write("pack/v2/a.yaml", "a").parent.parent
    for link, target in {"current": "v2", "self": ".", "v2/up": ".."}.items():
        (pack / link).symlink_to(target)
    assert own(snapshot([pack]).rules) == {"pack1/v2/a.yaml": "a"}


@pytest.mark.parametrize(
    ("target", "reason"),
    [("gone", "a symbolic link that leads nowhere"), ("team", os.strerror(errno.ELOOP)), ("..", "makes a loop")],
)
def test_a_link_that_cannot_be_followed_is_a_fault(target, reason, cli, write):
    pack = write("pack/a.yaml", rule("a")).parent
    (pack / "team").symlink_to(target)
    result = cli("rules", "check", "--rules", pack)
    assert (result.status, f"{pack}/team: " in result.err, reason in result.err) == (2, True, True)


@pytest.mark.parametrize("closed", ["pack", "pack/team"])
@pytest.mark.parametrize("flag", ["--rules", "--hwconfigs"])
def test_an_unreadable_folder_is_a_fault(flag, closed, cli, write, tmp_path, monkeypatch):
    def scandir(path, real=os.scandir):  # No mode keeps root out.
        if Path(path) == tmp_path / closed:
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path)

    write("pack/team/a.yaml", rule("a"))
    monkeypatch.setattr(os, "scandir", scandir)
    result = cli("rules", "check", flag, tmp_path / "pack")
    assert result == (2, "", f"stalltree: {tmp_path / closed}: Permission denied\n")


@pytest.mark.parametrize("layout", ["link", "config map"])
def test_a_link_that_moves_during_the_reading_mixes_no_revisions(layout, write, tmp_path, monkeypatch):
    for revision in ("..old", "..new"):
        for name in ("a.yaml", "b.yaml", "team/c.yaml", "mine.ini"):
            write(f"{revision}/{name}", revision)
    point(link := tmp_path / "..data", "..old")
    for name in ("a.yaml", "b.yaml", "team", "mine.ini"):
        (tmp_path / name).symlink_to(f"..data/{name}")

    def read_and_move(path, read=snapshots.read_text):
        text = read(path)
        point(link, "..new")
        return text

    monkeypatch.setattr(snapshots, "read_text", read_and_move)
    folders = [link if layout == "link" else tmp_path]
    for revision in ("..old", "..new"):
        files = snapshot(folders, folders)
        assert list(own(files.rules + files.hardware).values()) == [revision] * 4


def test_a_requested_reload_waits_until_the_files_are_still(write, tmp_path):
    write("a.yaml", rule("a"))
    reloader = Reloader([tmp_path], [tmp_path])
    write("a.yaml", rule("b"))
    reloader.is_requested = True
    assert [reloader.poll() for _ in range(3)] == [False, True, False]
    assert own(reloader.snapshot.rules) == {"pack1/a.yaml": rule("b")}


@pytest.mark.parametrize("content", [b"", b" \r\n", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("name", ["a.yaml", "mine.ini"])
def test_an_empty_file_is_a_fault_and_the_old_rules_stay(name, content, cli, write, tmp_path):
    write("a.yaml", rule("a"))
    write("mine.ini", CHIP)
    reloader = Reloader([tmp_path], [tmp_path])
    before, path = reloader.snapshot, write(name, content)
    assert [reloader.poll(), reloader.poll(), reloader.snapshot] == [False, True, before]
    assert reloader.error.startswith(f"pack1/{name}:1:1: the file is empty")
    result = cli("rules", "check", "--rules", tmp_path, "--hwconfigs", tmp_path)
    assert (result.status, result.err.startswith(f"{path}:1:1: the file is empty")) == (2, True)


def test_names_that_are_not_utf8_and_no_path_in_process_or_through_a_server(cli, write, tmp_path):
    pack = write(f"secret/{LATIN}/{LATIN}.yaml", rule("a")).parent.parent
    write(f"secret/{LATIN}.ini", CHIP)
    flags = "--rules", pack, "--hwconfigs", pack
    commands = {
        ("rules", "show", "team.a"): "at: pack1/caf\ufffd/caf\ufffd.yaml:2\n",
        ("explain", "team.a", TRANSPOSE): "[pack1/caf\ufffd/caf\ufffd.yaml:2]",
        ("hardware", "list"): "caf\ufffd ",
    }
    with Server(*flags) as server, stalltree.Client(server.address) as client:
        for command, wanted in commands.items():
            result = cli(*command, *flags)
            assert (wanted in result.out, "secret" in result.out) == (True, False)
            assert cli(*command, "--server", server.address) == result
        assert team_says(client) == ["a"]
        assert "secret" not in str(client._library.snapshot.rules[-1])
        write(f"secret/{LATIN}.yaml", rule("a"))
        error = until(lambda: client.list_knowledge().reload_error)
        assert (error.startswith("pack1/caf\ufffd.yaml:2:"), "secret" in error) == (True, False)
        pack.rename(tmp_path / "elsewhere")
        until(lambda: client.list_knowledge().reload_error == "pack1: no such folder")
