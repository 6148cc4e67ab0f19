"""Tells what the names in a trace mean, by the tables of rules/program/names.yaml."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass

from stalltree.kernel_names import snake_case, stem, without_arguments

_FRAME = re.compile(r"\$?(.+\.py)[(:](\d+)")
# A kernel of these classes stays on its own device, even if its name mentions a collective.
_LOCAL_CLASSES = ("to_device", "to_host", "copy", "fused", "matmul", "elementwise")


@dataclass(frozen=True)
class Vocabulary:
    """The tables and thresholds of a catalogue, in a form that can be sent to another process."""

    tables: Mapping[str, Mapping[str, float | str]]
    thresholds: Mapping[str, float]

    def meaning(self, table: str, name: str) -> str:
        """Returns the value of the first key that occurs in the name. A key that begins with ^ must start the name."""
        text = f"^{name.lower()}"
        for key, value in self.tables[table].items():
            if key in text:
                return str(value)
        return ""

    def class_of(self, work: str) -> str:
        """Returns the class of a kernel or a copy. The function's name is tried before its arguments."""
        found = self.meaning("work.classes", without_arguments(work))
        # `nsys stats` can put the name of a range and a slash before a kernel's name.
        if found not in _LOCAL_CLASSES and self.speaks_of_collective(stem(work).rpartition("/")[2]):
            return "communication"
        return found or self.meaning("work.classes", work) or "other"

    def speaks_of_collective(self, name: str) -> bool:
        """Tells whether whole words of a name are those of a collective, as in `AllReduce` or `all-gather.3`."""
        return self.meaning("collectives.words", f"_{snake_case(name)}_") == "collective"

    def line_of(self, frame: str) -> str:
        """Returns "file:line" for a frame of the user's code, or "". Folders are cut, since they can name people."""
        if not (match := _FRAME.match(frame)):
            return ""
        path = match[1].replace("\\", "/")
        is_standard = path.partition("/")[0].removesuffix(".py") in sys.stdlib_module_names
        owner = self.meaning("frames.owners", path) or ("library" if is_standard else "user")
        return f"{path.rpartition('/')[2]}:{match[2]}" if owner == "user" else ""
