"""A signal ends a command without a word, and leaves no process and no file behind."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from helpers import EXAMPLES
from serving import until

COMMAND = [sys.executable, "-m", "stalltree"]
# As NVIDIA's tools are: a script that starts the real program.
SLOW_TOOL = '#!/bin/sh\nsleep 60 &\ntouch "$0.started"\nwait\n'
REPORT = b"NVIDIA Tegra Profiler Report \x00\x01\x02"
ENDINGS = [signal.SIGTERM, signal.SIGHUP]


@pytest.fixture
def started(write, tmp_path):
    """Starts a command as a terminal would, with slow tools on PATH. Afterwards, nothing temporary may be left."""
    for tool in ("nsys", "ncu"):
        write(f"bin/{tool}", SLOW_TOOL).chmod(0o755)
    (scratch := tmp_path / "scratch").mkdir()
    environment = os.environ | {"TMPDIR": str(scratch), "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}

    @contextmanager
    def start(*command):
        # A background job ignores some signals, and so would its children. A handler is not passed on.
        usual = {number: signal.signal(number, lambda *_: None) for number in (signal.SIGINT, signal.SIGHUP)}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = psutil.Popen(command, env=environment, cwd=tmp_path, start_new_session=True, **pipes)
        for number, handler in usual.items():
            signal.signal(number, handler)
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        assert list(scratch.iterdir()) == []

    return start


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def ended_by(number, process, *, whole_group=False):
    """Returns the exit status and standard error, once the process and all that it had started are gone."""
    children = process.children(recursive=True)
    (os.killpg if whole_group else os.kill)(process.pid, number)
    _, errors = process.communicate(timeout=30)
    until(lambda: not any(map(is_running, children)), lambda: str(children), seconds=10)
    return process.returncode, errors.decode()


@pytest.mark.parametrize(
    ("number", "whole_group"), [(signal.SIGTERM, False), (signal.SIGHUP, True), (signal.SIGINT, True)]
)
def test_while_ranks_are_read(number, whole_group, started, write, tmp_path):
    reports = [write(f"rank{rank}.nsys-rep", REPORT) for rank in range(5)]
    with started(*COMMAND, "analyze", *reports) as process:
        until((tmp_path / "bin/nsys.started").exists)
        assert ended_by(number, process, whole_group=whole_group) == (128 + number, "")


@pytest.mark.parametrize("number", ENDINGS)
def test_while_a_tool_converts_a_copy_of_standard_input(number, started, write, tmp_path):
    write("report", REPORT)
    with started("sh", "-c", 'cat report | { exec "$@"; } & echo $!; wait $!', "sh", *COMMAND, "analyze", "-") as shell:
        process = psutil.Process(int(shell.stdout.readline()))
        until((tmp_path / "bin/nsys.started").exists)
        children = process.children(recursive=True)
        process.send_signal(number)
        assert (shell.communicate(timeout=30)[1], shell.returncode) == (b"", 128 + number)
        assert (len(children) >= 2, any(map(is_running, children))) == (True, False)


def test_while_ncu_profiles_a_program(started, tmp_path):
    with started(*COMMAND, "profile", "--", "true") as process:
        until((tmp_path / "bin/ncu.started").exists)
        assert ended_by(signal.SIGTERM, process) == (143, "")


@pytest.mark.parametrize("processes", [1, 3])
def test_ctrl_c_while_readers_start(processes, started, write):
    # Padded, since a small job is read without a pool of processes.
    ranks = [write(path.name, path.read_text() + " " * 300_000) for path in (EXAMPLES / "ranks").iterdir()]
    with started(*COMMAND, "analyze", *ranks) as process:
        until(lambda: len(process.children()) >= processes)
        assert ended_by(signal.SIGINT, process, whole_group=True) == (130, "")


def test_ctrl_c_while_the_command_loads(started):
    script = """
import signal, sys
from stalltree.cli.main import main
sys.addaudithook(lambda event, values: event == "import" and values[0] == "google.protobuf" and signal.raise_signal(2))
sys.exit(main())
"""
    with started(sys.executable, "-c", script, "hardware", "list") as process:
        assert (*process.communicate(timeout=30), process.returncode) == (b"", b"", 130)


def test_readers_end_with_a_script_that_handles_no_signal(started, write, tmp_path):
    reports = [write(f"rank{rank}.nsys-rep", REPORT) for rank in range(2)]
    with started(sys.executable, "-c", "import sys, stalltree; stalltree.read(*sys.argv[1:])", *reports) as process:
        until((tmp_path / "bin/nsys.started").exists)
        assert ended_by(signal.SIGTERM, process)[0] == -signal.SIGTERM


def test_a_job_of_the_shell_is_left_alone_and_so_is_nohup(started, write, tmp_path):
    script = 'trap "" HUP; sleep 60 >&- 2>&- & echo $!; exec "$@"'
    with started("sh", "-c", script, "sh", *COMMAND, "analyze", write("a.nsys-rep", REPORT)) as process:
        job = psutil.Process(int(process.stdout.readline()))
        until((tmp_path / "bin/nsys.started").exists)
        process.send_signal(signal.SIGHUP)
        process.terminate()
        assert (process.wait(30), is_running(job)) == (143, True)


def test_a_server_takes_sighup_from_its_start_and_ctrl_c_while_workers_start(started):
    def ignores_sighup():
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(status.partition("SigIgn:")[2].split()[0], 16) & 1

    with started(*COMMAND, "serve", "--listen", "127.0.0.1:0") as process:
        until(ignores_sighup)
        until(lambda: os.killpg(process.pid, signal.SIGHUP) or len(process.children()) == 2)
        os.killpg(process.pid, signal.SIGHUP)
        status, log = ended_by(signal.SIGINT, process, whole_group=True)
        assert (status, [line for line in log.splitlines() if not line.startswith("{")]) == (0, [])
