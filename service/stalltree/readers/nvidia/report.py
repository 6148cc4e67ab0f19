"""Reads a binary report. NVIDIA's code runs in a child process, so that a crash there is only an error here."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from subprocess import PIPE
from typing import Any, NoReturn

from stalltree.errors import InputError
from stalltree.readers.context import ReadContext
from stalltree.readers.stream import InputStream, opened
from stalltree.v1 import Subject

_TIME_LIMIT_SECONDS = 1800
_C_LOCALE = {"LC_ALL": "C"}


def read(stream: InputStream, context: ReadContext) -> list[Subject]:
    with tempfile.TemporaryDirectory(prefix="stalltree-") as name:
        folder, report = Path(name), stream.path
        if report is None or stream.compressed or not report.is_file() or report.suffix != ".ncu-rep":
            stream.salvages = True
            report = stream.save_as(folder / "copy.ncu-rep")
        if stream.is_damaged:
            context.note_loss("corrupt", f"{stream.name} could be unpacked only in part, so launches may be missing.")
        if find_spec("ncu_report"):
            return _with_package(stream, report.absolute(), folder / "errors", context)
        if ncu := shutil.which("ncu"):
            return _with_ncu(stream, [ncu, "--import", str(report.absolute()), "--csv"], folder / "page", context)
    stream.fail("a binary report needs NVIDIA's reader: pip install 'stalltree[ncu]', or put ncu on PATH", line=0)


def _with_package(stream: InputStream, report: Path, errors: Path, context: ReadContext) -> list[Subject]:
    # -P keeps the script's neighbours from shadowing other modules.
    command = [sys.executable, "-P", str(Path(__file__).with_name("report_worker.py")), str(report)]
    with errors.open("wb") as file:
        worker = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=file, env=os.environ | _C_LOCALE)

    def ask(*request: object) -> Iterator[Any]:
        assert worker.stdin and worker.stdout
        with suppress(OSError):  # A worker that has ended gives no answer, which is reported below.
            worker.stdin.write(f"{json.dumps(request)}\n".encode())
            worker.stdin.flush()
        while (line := worker.stdout.readline()).endswith(b"\n"):
            if (answer := json.loads(line)) is None:
                return
            yield answer
        _fail(stream, "ncu-report", worker.wait(), errors.read_bytes())

    watchdog = threading.Timer(_TIME_LIMIT_SECONDS, worker.kill)
    try:
        watchdog.start()
        # Imported while the worker loads NVIDIA's library.
        from stalltree.readers.nvidia.report_subjects import subjects_from
        from stalltree.readers.nvidia.sass.cubins import Cubins

        with closing(Cubins(report)) as cubins:
            return subjects_from(ask, cubins, stream, context)
    finally:
        watchdog.cancel()
        worker.kill()
        worker.communicate()


def _with_ncu(stream: InputStream, ncu: list[str], page: Path, context: ReadContext) -> list[Subject]:
    from stalltree.readers.nvidia import tables
    from stalltree.readers.nvidia.source_matching import attach_source_page

    with opened(_export(stream, [*ncu, "--page", "raw", "--print-units", "base"], page)) as table:
        table.name = stream.name
        subjects = tables.read(table, context)
    # The first view has the source lines. The second has the kernels that were built without -lineinfo.
    for view in ("cuda,sass", "sass"):
        if without_code := [subject for subject in subjects if not subject.sites]:
            # A report without per-address data has no source page, and a notice says so.
            with suppress(InputError):
                _export(stream, [*ncu, "--page", "source", "--print-source", view], page)
                attach_source_page(without_code, page, context)
    return subjects


def _export(stream: InputStream, command: list[str], output: Path) -> Path:
    with output.open("w+b") as file:
        try:
            done = subprocess.run(
                command, input=b"", stdout=file, stderr=PIPE, env=os.environ | _C_LOCALE, timeout=_TIME_LIMIT_SECONDS
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            stream.fail(f"ncu could not read it: {error}", line=0)
        if done.returncode:
            file.seek(0)
            _fail(stream, "ncu", done.returncode, done.stderr or file.read(500))
    return output


def _fail(stream: InputStream, tool: str, status: int, output: bytes) -> NoReturn:
    last_line = output.decode(errors="replace").strip().rpartition("\n")[2]
    cause = f"it crashed with signal {-status}" if status < 0 else last_line
    stream.fail(f"{tool} could not read it: {cause}", line=0)
