"""Compiles the kernels in fixtures/kernels, and stands in for a GPU by giving their instructions counts and samples."""

import io
import os
import re
import struct
import subprocess
import tempfile
from functools import cache
from hashlib import sha256
from importlib import metadata
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from helpers import FIXTURES, ROOT, TRANSPOSE, rows_of
from stalltree.knowledge.library import Library
from stalltree.knowledge.snapshot import snapshot
from stalltree.readers.nvidia.sass.listing import Instruction, Listing
from stalltree.readers.nvidia.sass.nvdisasm import find_nvdisasm, functions_in

KERNELS = FIXTURES / "kernels"
CHIPS = {75: 0x164, 86: 0x172, 90: 0x180, 120: 0x1B2}
ARCHITECTURES = list(CHIPS)
CATALOGUE = Library(snapshot()).pack("nvidia.kernel").catalogue
START = 0x7F0000000000
WARPS, TRIPS = 100, 8

SAMPLES = "smsp__pcsamp_warps_issue_stalled_"
HEADER, UNITS, ROW = rows_of(TRANSPOSE)
# The totals of a transpose with bank conflicts. A binary report holds them in base units.
BASE_UNITS = {"ms": 1e6, "Mbyte": 1e6, "Kbyte/block": 1e3, "Ghz": 1e9}
TOTALS = {
    name: float(cell.replace(",", "")) * BASE_UNITS.get(unit, 1)
    for name, unit, cell in zip(HEADER, UNITS, ROW, strict=True)
    if "_" in name and cell[0].isdigit() and not name.startswith("derived__")
}

WITH_LINES_AND_ENCODINGS = ("-gi", "-hex", "-ndf")
INSTRUCTION = re.compile(r"\s*/\*([0-9a-f]+)\*/\s+(.*?) ?;(.*)")


def kept(build):
    """Keeps what NVIDIA's tools build in build/, for other test processes and later runs."""

    @cache
    def cached(*arguments):
        try:
            tools = [metadata.version(name) for name in ("nvidia-cuda-nvcc", "nvidia-cuda-nvdisasm")]
        except metadata.PackageNotFoundError:
            pytest.skip("NVIDIA's package of nvcc is for Linux")
        sources = [path.read_text() for path in (Path(__file__), *sorted(KERNELS.iterdir()))]
        key = repr((build.__name__, arguments, KERNELS, tools, sources))
        if not (path := ROOT / "build" / "kernels" / sha256(key.encode()).hexdigest()).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            (partial := path.with_suffix(f".{os.getpid()}")).write_bytes(build(*arguments))
            partial.replace(path)
        return path.read_bytes()

    return cached


def run_tool(name, content, *flags):
    """Runs nvcc or ptxas with this standard input, and returns the file that it writes."""
    tool = next(str(file.locate()) for file in metadata.files("nvidia-cuda-nvcc") if file.name == name)
    with tempfile.NamedTemporaryFile() as output:
        subprocess.run([tool, *flags, "-o", output.name], input=content, check=True)
        return Path(output.name).read_bytes()


@kept
def ptx(architecture):
    return run_tool("nvcc", b"", "-ptx", "-lineinfo", f"-arch=sm_{architecture}", KERNELS / "kernels.cu")


def cubin(architecture, line_info=True):
    return assembled(architecture, line_info)


@kept
def assembled(architecture, line_info):
    """The front end takes nine tenths of nvcc's time, so sm_120 is assembled from sm_90's PTX."""
    code = ptx(min(architecture, 90))
    code = code if line_info else re.sub(rb"\n\s*\.(loc|file)\s.*", b"", code)
    return run_tool("ptxas", code, f"-arch=sm_{architecture}", *(["-lineinfo"] if line_info else []), "-")


@kept
def disassembly(architecture, *flags):
    with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
        file.write(cubin(architecture))
        file.flush()
        return subprocess.check_output([find_nvdisasm(), "-c", *flags, file.name])


@cache
def functions(architecture):
    return functions_in(disassembly(architecture, *WITH_LINES_AND_ENCODINGS).decode())


def sections(architecture, *flags):
    parts = re.split(r"(?m)^\s*\.section\s+\.text\.(\w+),.*$", disassembly(architecture, *flags).decode())
    return dict(zip(parts[1::2], parts[2::2], strict=True))


@cache
def line(mark):
    """Returns the file and line that carry this mark."""
    for path in KERNELS.iterdir():
        for number, text in enumerate(path.read_text().splitlines(), 1):
            if text.endswith(f"// mark: {mark}"):
                return f"{path.name}:{number}"
    raise KeyError(mark)


def listing(kernel, architecture):
    """Returns a kernel as ncu prints it. An instruction runs TRIPS times more for each branch back that spans it."""
    function = functions(architecture)[kernel]
    texts, chains, spans = {offset: function.text_at(offset, START) for offset in function.texts}, function.chains, []
    for offset, text in texts.items():
        is_conditional = re.match(r"@\S+ BRA |BRA.U ", text) or re.match("@.* EXIT", texts.get(offset - 16, ""))
        if is_conditional and "BRA" in text and (target := int(text.split()[-1], 16) - START) < offset:
            spans.append(range(target, offset + 1))
    end = next(offset for offset, text in texts.items() if text == f"BRA {START + offset:#x}")
    instructions = [
        Instruction(
            START + offset, text, {"instructions": WARPS * TRIPS ** sum(offset in s for s in spans)}, chains[offset]
        )
        for offset, text in texts.items()
        if offset < end
    ]
    return Listing(instructions, START)


def find(code, opcode, mark=None):
    """Returns the first instruction that has this opcode, and comes from the marked line if one is given."""
    return next(
        instruction
        for instruction in code.instructions
        if re.match(rf"(@\S+ )?{opcode}", instruction.text)
        and (mark is None or line(mark) in [frame.name for frame in instruction.frames])
    )


def after(code, instruction):
    return code.instructions[code.instructions.index(instruction) + 1]


def field(number, value):
    """Encodes one field of a protocol buffer."""
    if isinstance(value, float):
        return varint(number << 3 | 1) + struct.pack("<d", value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    content = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(content)) + content


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def message(fields):
    return b"".join(field(number, value) for number, value in fields.items())


def sized(content):
    return struct.pack("<I", len(content)) + content


@cache
def symbols_in(binary):
    return [symbol.name for symbol in ELFFile(io.BytesIO(binary)).get_section_by_name(".symtab").iter_symbols()]


def report(kernel, architecture, totals, by_address, line_info=True, namesake=None):
    """Returns an .ncu-rep of one launch, laid out as in the extras/FileFormat folder of Nsight Compute."""
    major, minor = divmod(architecture, 10)
    totals = totals | {
        "device__attribute_compute_capability_major": major,
        "device__attribute_compute_capability_minor": minor,
        # The reader looks up the units of the counters by these.
        "device__attribute_architecture": CHIPS[architecture] & ~0xF,
        "device__attribute_implementation": CHIPS[architecture],
        "device__attribute_chip": CHIPS[architecture],
    }
    by_address = by_address | {"launch__function_pcs": {0: START}}
    names = [*totals, *by_address]
    metrics = [
        message({1: names.index(name), 2: field(3 if isinstance(value, float) else 5, value)})
        for name, value in totals.items()
    ]
    for name, values in by_address.items():
        instances = (
            field(3, message({1: field(1 if isinstance(address, str) else 5, address), 2: field(5, value)}))
            for address, value in values.items()
        )
        metrics.append(message({1: names.index(name), 2: field(5, sum(values.values()))}) + b"".join(instances))
    size = message({1: 1, 2: 1, 3: 1})
    launch = message({1: 1, 2: 1, 3: 1, 4: 1, 5: kernel, 6: kernel, 7: kernel, 8: 3, 9: size, 10: size, 11: size})
    launch += b"".join(field(13, metric) for metric in metrics) + field(15, field(1, 1))
    binary = cubin(architecture, line_info)
    placed = field(1, message({1: kernel, 2: START, 3: symbols_in(binary).index(kernel)}))
    source = message({1: 1, 4: binary, 5: major, 6: major << 16 | minor, 9: placed})
    sources = [source] if namesake is None else [message({1: 2, 4: namesake}), source]
    payload = b"".join(map(sized, [*sources, launch]))
    block = message({1: len(sources), 2: 1, 4: b"".join(field(1, name) for name in names), 5: len(payload)})
    return b"NVR\0" + sized(field(1, 7)) + sized(block) + payload


def executed(code):
    return {"inst_executed": {each.address: int(each.executed) for each in code.instructions}}


def transpose(architecture, **options):
    code = listing("transpose", architecture)
    counters = executed(code) | {
        f"{SAMPLES}mio_throttle": {find(code, "S2R").address: 900},
        f"{SAMPLES}barrier": {after(code, find(code, "BAR")).address: 100},
        "derived__memory_l1_wavefronts_shared_excessive": {find(code, "LDS").address: 31 * WARPS},
    }
    return report("transpose", architecture, TOTALS, counters, **options)
