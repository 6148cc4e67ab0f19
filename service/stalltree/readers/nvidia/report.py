"""Reads a binary report. NVIDIA's code runs in another process, so that a crash there is only an error here."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, BinaryIO

from stalltree.errors import InputError
from stalltree.figures import plural
from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.context import ReadContext
from stalltree.readers.nvidia import tables
from stalltree.readers.nvidia.launches import Launches
from stalltree.readers.nvidia.sass.binaries import fill_from_binaries
from stalltree.readers.nvidia.sass.listing import Frame, Instruction, Listing
from stalltree.readers.nvidia.sass.nvdisasm import find_nvdisasm
from stalltree.readers.nvidia.sass.stage import describe
from stalltree.readers.nvidia.source_lines import attach_source_page
from stalltree.readers.stream import InputStream, opened
from stalltree.v1 import Subject

_TIME_LIMIT_SECONDS = 1800


def read(stream: InputStream, context: ReadContext) -> list[Subject]:
    with tempfile.TemporaryDirectory(prefix="stalltree-") as name:
        folder, report = Path(name), stream.path
        if report is None or stream.compressed or not report.is_file() or report.suffix != ".ncu-rep":
            stream.salvages = True
            report = stream.save_as(folder / "copy.ncu-rep")
        if stream.is_damaged:
            context.note_loss("corrupt", f"{stream.name} could be unpacked only in part, so launches may be missing.")
        if find_spec("ncu_report"):
            return _with_package(stream, report.absolute(), folder, context)
        if ncu := shutil.which("ncu"):
            return _with_ncu(stream, [ncu, "--import", str(report.absolute()), "--csv"], folder, context)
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


def _with_package(stream: InputStream, report: Path, folder: Path, context: ReadContext) -> list[Subject]:
    launches = Launches(stream, context)
    launches.numbers.point = "."
    catalogue = launches.catalogue
    wanted = [name for fact in catalogue.facts.values() for name in fact.counters]
    with _dumped(stream, report, {"counters": wanted}, folder) as dump:
        # Only a median launch's code is needed, so it stays in the file until those are known.
        code_at: list[int] = []
        for line in dump:
            if line.startswith(b'{"code"'):
                code_at.append(dump.tell() - len(line))
            elif line.startswith(b'{"name"'):
                launch = json.loads(line)
                counters = tuple((name, unit) for name, unit, _ in launch["counters"])
                cells = (str(value) for _, _, value in launch["counters"])
                launches.add(str(len(code_at)), launch["name"], counters, cells, {})
            elif line.startswith(b'{"cut_off"'):
                if not code_at:
                    stream.fail("the report is cut off in its first launch", line=0)
                context.note_loss(
                    "corrupt", f"The report is cut off after {plural(len(code_at), 'launch', 'launches')}."
                )
                break
        subjects = launches.subjects()
        listings: dict[int, Listing] = {}
        for subject in subjects:
            dump.seek(code_at[int(subject.id)])
            # Sites that it has already are from --source.
            if not subject.sites and (code := json.loads(dump.readline())["code"]):
                listings[int(subject.id)] = _listing(code, catalogue)
    _fill_from_binaries(report, list(listings.values()), context)
    _fill_remaining_texts(stream, report, listings, folder)
    for subject in subjects:
        if listing := listings.get(int(subject.id)):
            describe(subject, listing, catalogue)
    return subjects


def _dumped(stream: InputStream, report: Path, request: dict[str, Any], folder: Path) -> BinaryIO:
    # -P keeps the script's neighbours from shadowing other modules.
    command = [sys.executable, "-P", str(Path(__file__).with_name("report_dump.py")), str(report)]
    _run(stream, "ncu-report", command, folder / "dump", json.dumps(request))
    return (folder / "dump").open("rb")


def _listing(code: dict[str, Any], catalogue: Catalogue) -> Listing:
    columns = list(code["counters"].values())
    counters: dict[int, dict[str, float]] = defaultdict(dict)
    for fact, (reading, *_) in catalogue.plan((name, "") for name in code["counters"]).readings.items():
        for address, value in columns[reading.position]:
            counters[address][fact] = value * reading.factor
    instructions = [
        Instruction(address, "", counters[address], [Frame(*frame)] if frame else [], access)
        for address, frame, access in code["instructions"]
    ]
    source = {path: dict(enumerate(text.split("\n"), 1)) for path, text in code["source"].items()}
    return Listing(instructions, code["entry"], source, code["opcodes"], code["symbol"])


def _fill_from_binaries(report: Path, listings: list[Listing], context: ReadContext) -> None:
    if listings and (nvdisasm := find_nvdisasm()):
        fill_from_binaries(report, listings, nvdisasm)
    elif any(listing.spans_files for listing in listings):
        message = "Lines in headers were not followed to their callers. That needs: pip install nvidia-cuda-nvdisasm"
        context.note("missing_tool", message)


def _fill_remaining_texts(stream: InputStream, report: Path, listings: dict[int, Listing], folder: Path) -> None:
    blank = {id: [each for each in listing.instructions if not each.text] for id, listing in listings.items()}
    if not any(blank.values()):
        return
    request = [(id, [each.address for each in instructions]) for id, instructions in blank.items()]
    with _dumped(stream, report, {"texts": request}, folder) as dump:
        answers = (json.loads(line)["texts"] for line in dump if line.startswith(b'{"texts"'))
        for instructions, texts in zip(blank.values(), answers, strict=True):
            for instruction, text in zip(instructions, texts, strict=True):
                instruction.text = text


def _with_ncu(stream: InputStream, ncu: list[str], folder: Path, context: ReadContext) -> list[Subject]:
    _run(stream, "ncu", [*ncu, "--page", "raw", "--print-units", "base"], folder / "raw")
    with opened(folder / "raw") as export:
        export.name = stream.name
        subjects = tables.read(export, context)
    # The first view has the lines, and the second the kernels that were built without any.
    for view in ("cuda,sass", "sass"):
        if without_code := [subject for subject in subjects if not subject.sites]:
            # A report without per-address data has no such page, and the rules say so.
            with suppress(InputError):
                _run(stream, "ncu", [*ncu, "--page", "source", "--print-source", view], folder / "source_page")
                attach_source_page(without_code, folder / "source_page", context)
    return subjects
