"""Runs NVIDIA's nvdisasm on a binary, and reads its listing."""

import io
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from stalltree.readers.nvidia.sass.listing import Frame

_TIME_LIMIT_SECONDS = 120
_OPTIONS = ("--print-code", "--print-line-info-inline", "--no-dataflow")
_LISTED = re.compile(
    r"^[ \t]*(?:\.section\s+\.text\.(?P<symbol>[^,\s]+)"
    r'|//## File "(?P<path>.*?)", line (?P<line>\d+)'
    r"|/\*(?P<offset>[0-9a-f]+)\*/\s+(?P<text>[^;\n]*)"
    r"|(?P<label>\S+):\r?$)",
    re.MULTILINE,
)
_LABEL = re.compile(r"`\((.*?)\)")


@dataclass
class Function:
    """One kernel of nvdisasm's output. Instructions and labels are given by their offset from the kernel's start."""

    texts: dict[int, str] = field(default_factory=dict)
    # The inlined calls, the innermost first.
    chains: dict[int, tuple[Frame, ...]] = field(default_factory=dict)
    labels: dict[str, int] = field(default_factory=dict)

    def text_at(self, offset: int, start: int) -> str:
        """Returns an instruction as ncu prints it, with addresses in place of labels."""
        text = self.texts.get(offset, "")
        return _LABEL.sub(lambda label: hex(start + self.labels[label[1]]) if label[1] in self.labels else "?", text)


def find_nvdisasm() -> str | None:
    """Prefers the program from the package nvidia-cuda-nvdisasm, which installs it as nvidia/*/bin/nvdisasm."""
    folders = (spec.submodule_search_locations or ()) if (spec := find_spec("nvidia")) else ()
    installed = (str(path) for folder in folders for path in Path(folder).glob("*/bin/nvdisasm*"))
    return next(installed, None) or shutil.which("nvdisasm")


def disassemble(cubin: bytes, symbols: Collection[str], nvdisasm: str) -> dict[str, Function]:
    """Returns these kernels, or none if nvdisasm refuses the binary, as it refuses Volta binaries."""
    with tempfile.TemporaryDirectory(prefix="stalltree-") as folder:
        (path := Path(folder, "kernel.cubin")).write_bytes(cubin)
        try:
            command = [nvdisasm, *_OPTIONS, "--cuda-function-index", ",".join(_indices(cubin, symbols)), str(path)]
            done = subprocess.run(command, capture_output=True, timeout=_TIME_LIMIT_SECONDS, check=True)
        except (ELFError, OSError, subprocess.SubprocessError):
            return {}
    return functions_in(done.stdout.decode(errors="replace"))


def functions_in(listing: str) -> dict[str, Function]:
    """Reads nvdisasm's output, which prints a chain of calls only where it changes."""
    functions: dict[str, Function] = defaultdict(Function)
    function, chain = Function(), tuple[Frame, ...]()
    frames: list[Frame] = []
    labels: list[str] = []
    for match in _LISTED.finditer(listing):
        if match["symbol"]:
            function, chain = functions[match["symbol"]], ()
        elif match["line"]:
            frames.append(Frame(match["path"], int(match["line"])))
        elif match["label"]:
            labels.append(match["label"])
        else:
            offset, chain = int(match["offset"], 16), tuple(frames) or chain
            function.texts[offset], function.chains[offset] = match["text"].strip(), chain
            function.labels |= dict.fromkeys(labels, offset)
            frames, labels = [], []
    return dict(functions)


def _indices(cubin: bytes, symbols: Collection[str]) -> list[str]:
    tables = (each for each in ELFFile(io.BytesIO(cubin)).iter_sections() if isinstance(each, SymbolTableSection))
    listed = (entry for table in tables if table.name == ".symtab" for entry in enumerate(table.iter_symbols()))
    return [str(index) for index, symbol in listed if symbol.name in symbols]
