import json
import os
import pty
import re
import signal
import socket
import subprocess
import sys

import pytest
from google.protobuf import json_format

import stalltree
from helpers import EXAMPLES, SAMPLES, TRANSPOSE, launches

CASES = EXAMPLES / "sparse-cases.jsonl"
COMMAND = [sys.executable, "-m", "stalltree"]
STARTS = {
    "svg": b"<?xml",
    "png": b"\x89PNG",
    "dot": b"digraph",
    "json": b"{",
    "md": b"##",
    "html": b"<!doctype",
    "txt": b"Remove",
}


@pytest.mark.parametrize(("suffix", "start"), STARTS.items())
def test_the_suffix_chooses_the_format(suffix, start, cli, tmp_path):
    assert cli("analyze", TRANSPOSE, "-o", tmp_path / f"a.{suffix}") == (0, "", "")
    assert [path.read_bytes()[: len(start)] for path in tmp_path.iterdir()] == [start]


@pytest.mark.parametrize("sample", SAMPLES)
def test_facts_read_back_to_the_same_answer(sample, cli, write):
    facts = write("facts.json", cli("facts", EXAMPLES / sample).out)
    assert cli("analyze", facts, "--format", "json") == cli("analyze", EXAMPLES / sample, "--format", "json")


def test_json_has_the_contracts_names(cli):
    answer = json.loads(cli("analyze", EXAMPLES / "tenstorrent-ops.csv", "--format", "json", "--top", 1).out)
    assert answer.keys() == {"rules_revision", "engine", "notices", "summary", "diagnoses", "inputs"}
    assert answer["summary"].keys() == {"verdict", "tree", "findings", "plan", "dot", "inputs"}
    assert len(answer["diagnoses"]) == 18
    op = answer["diagnoses"][1]
    assert op.keys() >= {"subject", "hardware", "verdict", "tree", "findings", "notices", "dot"}
    assert op["subject"].keys() == {"kind", "id", "name", "count", "duration_ns", "parent"}
    assert op["tree"].keys() >= {"id", "label", "value", "unit", "basis", "sites", "children"}
    assert op["findings"][0].keys() >= {"rule", "cause", "node", "message", "speedup", "figures"}
    assert op["findings"][0].keys() >= {"speedup_low", "speedup_high", "then"}
    assert op["plan"][0].keys() >= {"rule", "speedup"}


def test_a_folder_gets_a_file_for_each_subject_and_names_stay_inside_it(cli, write, tmp_path):
    report = write("a.csv", launches({"Kernel Name": "../../up"}, {"Kernel Name": "/root"}))
    assert cli("analyze", report, "-o", f"{tmp_path}/out/").status == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["1-0-up.svg", "2-1-root.svg", "summary.svg"]


def test_several_paths_keep_their_ids_apart(cli):
    paths = (TRANSPOSE, EXAMPLES / "transpose-padded.csv")
    assert [s["id"] for s in json.loads(cli("facts", *paths).out)["subjects"]] == ["1:0", "2:0"]
    assert cli("analyze", paths[0], "--select", "2:0", paths[1]).out.startswith("At the DRAM roof")


def test_drgpus_flags(cli, tmp_path):
    assert cli("analyze", "-i", TRANSPOSE, "-c", "gtx1650", "-id", 0, "-o", tmp_path / "tree").status == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["tree.dot", "tree.svg"]
    assert "Judged as NVIDIA GeForce GTX 1650" in (tmp_path / "tree.dot").read_text()


BAD = {
    "empty": (b"", (), "the file is empty"),
    "truncated": (TRANSPOSE.read_bytes()[:-99], (), "cut off"),
    "binary": (bytes(range(256)) * 20, (), "a binary file"),
    "unrelated": (b"name,age\nkernel,3\n", (), "not a known format"),
    "unrelated JSON": (b'{"name": "kernel"}', (), "JSON of no known kind"),
    "unknown kind": (b'{"subjects": [{"kind": "nvidia.kernal"}]}', (), "did you mean 'nvidia.kernel'"),
    "hardware": (TRANSPOSE.read_bytes(), ("--hardware", "gtx1560"), "unknown hardware 'gtx1560'"),
    "selection": (TRANSPOSE.read_bytes(), ("--select", 7), "nothing has the id or name '7'"),
    "rules with a server": (TRANSPOSE.read_bytes(), ("--rules", ".", "--server", "127.0.0.1:1"), "cannot go with"),
    "flag": (TRANSPOSE.read_bytes(), ("--top", 0), "not a whole number"),
    "a flag for another format": (TRANSPOSE.read_bytes(), ("--start", "warm"), "--start"),
}


@pytest.mark.parametrize(("content", "flags", "message"), BAD.values(), ids=BAD)
def test_bad_input_gets_one_message_and_leaves_the_output_alone(content, flags, message, cli, write, tmp_path):
    result = cli("analyze", write("input", content), *flags, "-o", write("tree.svg", "the last tree"))
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err
    assert {path.name for path in tmp_path.iterdir()} == {"input", "tree.svg"}
    assert (tmp_path / "tree.svg").read_text() == "the last tree"


@pytest.mark.parametrize(
    ("flags", "status"),
    [("", 0), ("--fail-above 21", 0), ("--fail-above 19", 3), ("--fail-above 19.5%", 3), ("--fail-above 0", 3)],
)
def test_the_gates_percentage_becomes_the_exit_status(flags, status, cli, write):
    before, after = (write(f"{time}.csv", launches({"gpu__time_duration.sum": time})) for time in (10, 12))  # +20%
    assert cli("diff", before, after, *flags.split()).status == status


def test_attention_flags_reach_the_reader_by_their_names(cli):
    flags = "--head-dim", 64, "--kv-heads", 2, "--dtype", "fp8"
    request = stalltree.Local().read(CASES, assume={"head_dim": 64, "kv_heads": 2, "dtype": "fp8"})
    assert json_format.Parse(cli("facts", CASES, *flags).out, type(request)()) == request != stalltree.read(CASES)


def test_an_input_is_never_overwritten(cli, write):
    facts = write("a.json", cli("facts", TRANSPOSE).out)
    assert "would be overwritten" in cli("analyze", facts, "-o", facts).err


def test_an_absent_server(cli, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        result = cli("analyze", TRANSPOSE, "--server", address, "--timeout", 1, "-o", tmp_path / "a.svg")
    assert (result.status, result.err.count("\n"), list(tmp_path.iterdir())) == (1, 1, [])
    assert f"cannot reach a server at {address}" in result.err


COMMANDS = ["analyze", "facts", "diff", "explain", "profile", "serve", "rules", "hardware list", "hardware show"]
COMMANDS += [f"rules {action}" for action in ("check", "test", "list", "show")]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command, cli, capfd):
    with pytest.raises(SystemExit):
        cli(*command.split(), "--help")
    assert f"example:\n  stalltree {command}" in capfd.readouterr().out


def test_version_and_standard_input():
    assert subprocess.check_output([*COMMAND, "--version"], text=True) == f"stalltree {stalltree.__version__}\n"
    assert subprocess.check_output([*COMMAND, "analyze", "-"], input=TRANSPOSE.read_bytes()).startswith(b"Remove")


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(no_color, coloured):
    ours, theirs = pty.openpty()
    subprocess.run(
        [*COMMAND, "analyze", TRANSPOSE], stdout=theirs, env={**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    )
    assert (b"\x1b[" in os.read(ours, 4096)) == coloured


def test_a_long_read_shows_progress_on_a_terminal(cli, monkeypatch):
    monkeypatch.setattr("stalltree.readers.stream._PROGRESS_AFTER_SECONDS", -1)
    assert cli("analyze", TRANSPOSE).err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True, raising=False)
    assert re.search(r"Reading .*transpose.csv: [\d.]+ kB", cli("analyze", TRANSPOSE).err)


def test_a_closed_pipe_and_ctrl_c_are_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    assert subprocess.run([*COMMAND, "analyze", TRANSPOSE], stdout=writing, stderr=subprocess.PIPE).stderr == b""
    # A background job ignores SIGINT, and so would its children. A handler is not passed on.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen([*COMMAND, "analyze", "-"], stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    signal.signal(signal.SIGINT, usual)
    with process:
        process.stdin.write(b"==PROF== " + b"." * 1_000_000)  # Returns only once it is being read.
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", 130)
