"""Reads a binary .ncu-rep. NVIDIA's code runs in another process, so that a crash there is only an error here."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from stalltree.errors import InputError
from stalltree.readers.job import Job
from stalltree.readers.nvidia import SOURCE_PAGE, tables
from stalltree.readers.nvidia.attachment import attach_source_page
from stalltree.readers.nvidia.launches import Launches
from stalltree.readers.nvidia.source_page import Line, sites_of
from stalltree.readers.stream import InputStream, opened
from stalltree.v1 import Subject

_TIME_LIMIT_SECONDS = 1800


def read(stream: InputStream, job: Job) -> list[Subject]:
    with tempfile.TemporaryDirectory(prefix="stalltree-") as name:
        folder, report = Path(name), stream.path
        if report is None or stream.compressed or not report.is_file() or report.suffix != ".ncu-rep":
            report = folder / "copy.ncu-rep"
            with report.open("wb") as copy:
                copy.writelines(stream.chunks())
        if find_spec("ncu_report"):
            return _with_package(stream, report.absolute(), folder, job)
        if ncu := shutil.which("ncu"):
            return _with_ncu(stream, [ncu, "--import", str(report.absolute()), "--csv"], folder, job)
    stream.fail("a binary report needs NVIDIA's reader: pip install 'stalltree[ncu]', or put ncu on PATH", line=0)


def _run(stream: InputStream, tool: str, command: list[str], output: Path, request: str = "") -> None:
    with output.open("wb") as file:
        try:
            done = subprocess.run(
                command,
                input=request.encode(),
                stdout=file,
                stderr=subprocess.PIPE,
                env=os.environ | {"LC_ALL": "C"},
                timeout=_TIME_LIMIT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            stream.fail(f"{tool} could not read it: {error}", line=0)
    if done.returncode:
        with output.open("rb") as file:
            said = (done.stderr or file.read(500)).decode(errors="replace").strip().splitlines()
        cause = f"it crashed with signal {-done.returncode}" if done.returncode < 0 else "".join(said[-1:])
        stream.fail(f"{tool} could not read it: {cause}", line=0)


def _with_package(stream: InputStream, report: Path, folder: Path, job: Job) -> list[Subject]:
    launches = Launches(stream, job)
    launches.numbers.point = "."
    catalogue = launches.catalogue
    wanted = json.dumps([name for fact in catalogue.facts.values() for name in fact.counters])
    # -P keeps the script's neighbours from shadowing other modules.
    command = [sys.executable, "-P", str(Path(__file__).with_name("report_dump.py")), str(report)]
    _run(stream, "ncu-report", command, folder / "launches", wanted)
    with (folder / "launches").open() as dump:
        for id, launch in enumerate(json.loads(line) for line in dump if line.startswith('{"')):
            plan = catalogue.plan((name, "") for name in launch["line_counters"])
            lines = (Line(name, text, plan.metrics(values.__getitem__)) for name, text, values in launch["lines"])
            counters = tuple((name, unit) for name, unit, _ in launch["counters"])
            cells = (str(value) for _, _, value in launch["counters"])
            launches.add(str(id), launch["name"], counters, cells, {}, sites=sites_of(lines))
    return launches.subjects()


def _with_ncu(stream: InputStream, ncu: list[str], folder: Path, job: Job) -> list[Subject]:
    _run(stream, "ncu", [*ncu, "--page", "raw", "--print-units", "base"], folder / "raw")
    with opened(folder / "raw") as export:
        export.name = stream.name
        subjects = tables.read(export, job)
    if not job.take(SOURCE_PAGE):
        try:
            _run(stream, "ncu", [*ncu, "--page", "source", "--print-source", "cuda,sass"], folder / "source_page")
            attach_source_page(subjects, folder / "source_page", job)
        except InputError:
            job.note("missing_facts", "ncu gave no source lines. Build with -lineinfo and use --import-source yes.")
    return subjects
