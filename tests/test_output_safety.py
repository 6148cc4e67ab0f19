"""No output replaces a file that was read, a replaced file keeps its mode, and a write that fails says so."""

import os
import resource
import shutil
import stat
import subprocess
import sys

import pytest

import trace_writers as writers
from helpers import EXAMPLES, TRANSPOSE
from simulated import kineto, training

ANALYZE = [sys.executable, "-m", "stalltree", "analyze", TRANSPOSE]


def assert_refused(cli, kept, *arguments, output=None):
    before = kept.read_bytes()
    result = cli(*arguments, "-o", output or kept)
    assert (result.status, "is an input, and would be overwritten" in result.err) == (2, True)
    assert kept.read_bytes() == before


@pytest.mark.parametrize("command", ["analyze", "facts", "diff", "explain"])
def test_a_trace_that_was_found_in_a_folder(command, cli, write):
    trace = write("run/trace.json", kineto(training()))
    before = {"diff": [EXAMPLES / "training.json"], "explain": ["program.slow_rank"]}.get(command, [])
    assert_refused(cli, trace, command, *before, trace.parent)


@pytest.mark.parametrize(("sample", "member"), [("amd", "sysinfo.csv"), ("tpu", "*-final_bundles.txt")])
def test_a_file_of_a_folder_that_is_read_whole(sample, member, cli, tmp_path):
    folder = shutil.copytree(EXAMPLES / sample, tmp_path / sample)
    assert_refused(cli, next(folder.glob(member)), "facts", folder)


@pytest.mark.parametrize(
    ("sample", "member"),
    [
        ("amd", "roofline.csv"),
        ("amd", "perfmon/pmc_perf_0.txt"),
        ("amd", "profiling_config.yaml"),
        ("amd", "log.txt"),
        ("tpu", "17-fusion-01-original.txt"),
    ],
)
def test_a_member_of_such_a_folder_that_is_never_opened(sample, member, cli, write, tmp_path):
    shutil.copytree(EXAMPLES / sample, tmp_path / "runs" / sample)
    assert_refused(cli, write(f"runs/{sample}/{member}", "kept\n"), "facts", tmp_path / "runs" / sample)


@pytest.mark.parametrize("sample", ["amd", "tpu"])
def test_earlier_answers_in_such_a_folder_are_replaced(sample, cli, tmp_path):
    folder = shutil.copytree(EXAMPLES / sample, tmp_path / sample)
    outputs = [("-o", folder / "report.html"), ("-o", folder, "--format", "text")] * 2
    assert [cli("analyze", folder, *flags).status for flags in outputs] == [0] * 4


def test_a_side_table_that_another_process_read(cli, write):
    for rank in (0, 1):
        paths = [write(f"job/rank{rank}{name}", text) for name, text in writers.nsys_csv(training()).items()]
    assert_refused(cli, paths[1], "facts", paths[1].parent)


def test_another_form_of_the_trace_that_was_chosen(cli, write):
    files = writers.xplane(training()) | writers.jax_json(training())
    _, other = (write(f"run/{name}", content) for name, content in files.items())
    assert_refused(cli, other, "facts", other.parent)


def test_hardware_and_rule_files(cli, write):
    chip = write("mine.ini", "[chip]\nextends = ampere_rtx\n")
    assert_refused(cli, chip, "facts", TRANSPOSE, "--hardware", chip)
    rules = write("pack/mine.yaml", "subject: nvidia.kernel\nfacts: {mine: {doc: A share., unit: fraction}}\n")
    assert_refused(cli, rules, "facts", TRANSPOSE, "--rules", rules.parent)


def test_a_source_page(cli, write):
    page = write("s.csv", "#,Source,Warp Stall Sampling (All Samples),stall_long_sb\n1,x = y;,9,9\n")
    assert_refused(cli, page, "facts", TRANSPOSE, "--source", page)


def test_a_token_file(cli, write, server):
    token = write("token", "a-token-of-the-users-own\n")
    assert_refused(cli, token, "facts", TRANSPOSE, "--server", server.address, "--token-file", token)


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize(("name", "output"), [("a.json", "a.json"), ("a.dot", "a"), ("summary.svg", "")])
def test_a_link_to_an_input_as_file_stem_or_member_of_a_folder(link, name, output, cli, write, tmp_path):
    trace = write("run/trace.json", kineto(training()))
    link(trace, tmp_path / name)
    assert_refused(cli, trace, "analyze", trace.parent, output=tmp_path / output)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted([name, "run"])


def test_the_file_behind_standard_input(cli, write):
    report = write("a.json", TRANSPOSE.read_bytes())
    with report.open() as file:
        status = subprocess.run([*ANALYZE[:-1], "-", "-o", report], stdin=file, capture_output=True).returncode
    assert (status, report.read_bytes()) == (2, TRANSPOSE.read_bytes())


def test_an_earlier_answer_in_the_folder_is_replaced(cli, write):
    folder = write("run/trace.json", kineto(training())).parent
    assert [cli("analyze", folder, "-o", folder / name).status for name in ("a.json", "a.txt") * 2] == [0] * 4


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode(mode, cli, write):
    (report := write("r.md", "old")).chmod(mode)
    assert cli("analyze", TRANSPOSE, "-o", report).status == 0
    assert (stat.S_IMODE(report.stat().st_mode), report.read_text()[:2]) == (mode, "##")


@pytest.mark.parametrize(("flags", "start"), [(["--format", "md"], "##"), ([], "Remove")])
def test_a_descriptor_is_appended_to(flags, start, cli, write):
    summary = write("s.md", "earlier\n")
    with summary.open("a") as file:
        assert cli("analyze", TRANSPOSE, *flags, "-o", f"/dev/fd/{file.fileno()}").status == 0
    assert summary.read_text().startswith(f"earlier\n{start}")


def test_dev_stdout_is_appended_to(write):
    summary = write("s.md", "earlier\n")
    with summary.open("a") as file:
        subprocess.run([*ANALYZE, "--format", "md", "-o", "/dev/stdout"], stdout=file, check=True)
    assert summary.read_text().startswith("earlier\n##")


@pytest.mark.parametrize(
    ("unbuffered", "flags"), [("1", ["--format", "md"]), ("1", []), ("", ["--format", "md"]), ("", ["-o", "r.md"])]
)
def test_a_write_that_fails_gives_one_message_and_status_1(unbuffered, flags, write, tmp_path):
    report = write("r.md", "old")
    with (tmp_path / "out").open("w") as file:
        done = subprocess.run(
            [*ANALYZE, *flags],
            stdout=file,
            stderr=subprocess.PIPE,
            cwd=tmp_path,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512)),
        )
    assert (done.returncode, done.stderr.count(b"\n"), b"cannot be written" in done.stderr) == (1, 1, True)
    assert (report.read_text(), sorted(path.name for path in tmp_path.iterdir())) == ("old", ["out", "r.md"])


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ('analyze "$1" >&-', 1, "standard output cannot be written: Bad file descriptor"),
        ('analyze "$1" -o /dev/stdout >&-', 1, "/dev/stdout: cannot be written: Bad file descriptor"),
        ("analyze - <&-", 1, "standard input: Bad file descriptor"),
        ("analyze absent.csv 2>&-", 2, ""),
        ('analyze "$1" -o a.svg <&- >&- 2>&-', 0, ""),
        *(
            (f"{command} >/dev/full", 1, "standard output cannot be written: No space left on device")
            for command in ("--help", "--version", "rules show --help", "rules list tpu", "hardware show h100")
        ),
    ],
)
def test_a_closed_or_full_standard_stream(command, status, message, tmp_path):
    words = ["sh", "-c", f'"$0" -m stalltree {command}', sys.executable, TRANSPOSE]
    done = subprocess.run(words, capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (status, "", message and f"stalltree: {message}\n")
