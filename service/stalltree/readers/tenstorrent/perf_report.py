"""Converts tt-perf-report's CSV back into the rows of an ops CSV, so that one reader serves both."""

import re
from collections.abc import Iterator

from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.context import ReadContext
from stalltree.readers.numbers import Numbers
from stalltree.readers.stream import InputStream
from stalltree.readers.table import Columns, Table
from stalltree.readers.tenstorrent import columns
from stalltree.readers.tenstorrent.absent_columns import note_absent
from stalltree.readers.tenstorrent.ops_table import DEVICE_OP, HOST_OP, SIGNPOST, OpsTable

_CODE, _TIME, _GAP, _FIDELITY = "OP Code", "Device Time", "Op-to-Op Gap", "Math Fidelity"
_TENSORS = ("INPUT_0", "INPUT_1", "OUTPUT_0")
_TEXTS = {
    "Input 0 Datatype": "INPUT_0_DATATYPE",
    "Input 1 Datatype": "INPUT_1_DATATYPE",
    "Output Datatype": "OUTPUT_0_DATATYPE",
    "Input 0 Memory": "INPUT_0_MEMORY",
    "Sub Device ID": columns.SUB_DEVICE,
}
_COUNTS = {"Device": columns.DEVICE, "Cores": columns.CORES, "Global Call Count": columns.CALL_COUNT}
_BLOCKS = {
    "Inner Dim Block Size": "in0_block_w",
    "Output Subblock H": "out_subblock_h",
    "Output Subblock W": "out_subblock_w",
}
_NEEDED = (_GAP, "Cores", "DRAM", "DRAM %", "FLOPs", _FIDELITY, "Input 0 Datatype", "Input 1 Datatype", "DRAM Sharded")
_HEADER = (
    *(columns.CODE, columns.TYPE, columns.DURATION, *columns.SETTINGS, *_TEXTS.values(), *_COUNTS.values()),
    *(columns.STATED_FLOPS, columns.STATED_BYTES, columns.STATED_PEAK),
    *(f"{tensor}_{axis}" for tensor in _TENSORS for axis in columns.AXES),
)
# What follows the code of a matmul or conv: M x K x N, after its batches or a sparse matmul's active ones.
_PRODUCT = re.compile(r"(?:b=\{(\d{1,9})\} x |active=\S+ x )?(\d{1,9}) x (\d{1,9}) x (\d{1,9})")
_SIGNPOST_MARK = " (signpost)"
_NS_PER_US = 1000


def is_report(header: Columns) -> bool:
    return header.find(_TIME) is not None and header.find(columns.DURATION) is None


def note_limits(context: ReadContext, header: Columns) -> None:
    context.note(
        "missing_facts",
        "This is tt-perf-report's CSV. It has the work of matmuls and convolutions only, and no traces or host times. "
        "The ops_perf_results CSV that it was made from gives more findings.",
    )
    if absent := [name for name in (*_NEEDED, *_BLOCKS) if header.find(name) is None]:
        note_absent(context, absent)


def table_of_report(stream: InputStream, table: Table, catalogue: Catalogue) -> OpsTable:
    numbers = Numbers(stream.name)
    rows = []
    for cells in table:
        rows.append(_ReportRow(table.columns, cells, stream.line, numbers))
        numbers.observe(cells)
    header = [*_HEADER, *([] if table.columns.find(_GAP) is None else [columns.GAP])]

    def rewritten() -> Iterator[tuple[int, list[str]]]:
        for row in _in_execution_order(rows):
            cells = row.as_ops_row()
            yield row.line, [cells.get(name, "") for name in header]

    return OpsTable(stream.name, Columns(stream, header), rewritten(), catalogue)


class _ReportRow:
    def __init__(self, header: Columns, cells: list[str], line: int, numbers: Numbers) -> None:
        self._header, self._cells, self.line, self._numbers = header, cells, line, numbers
        # Up to version 1.0.2, the comma in a cell such as `BF16, BF16 => BF16` is not quoted.
        place = header.find(_FIDELITY)
        if place is not None and len(cells) > len(header.names) and "=>" in cells[place + 1]:
            del cells[place + 1]

    @property
    def is_op(self) -> bool:
        """Tells whether tt-perf-report wrote the row, and not a user who added a total."""
        return self._header.find("ID") is None or self._text("ID")[:1].isdigit()

    @property
    def id(self) -> float | None:
        return self._number("ID") if self.is_op else None

    def as_ops_row(self) -> dict[str, str]:
        """Returns the cells by the ops CSV's names."""
        title = self._text(_CODE)
        if not self.is_op:
            return {columns.CODE: title, columns.DURATION: self._text(_TIME)}
        if title.lower().endswith(_SIGNPOST_MARK):
            return {columns.CODE: title[: -len(_SIGNPOST_MARK)], columns.TYPE: SIGNPOST}
        if "(torch)" in title.lower():
            return {columns.CODE: title, columns.TYPE: HOST_OP}
        # Early versions do not mark a signpost. It has nothing but its name.
        if not any(map(self._text, (_TIME, "Cores", "Input 0 Datatype", "Global Call Count"))):
            return {columns.CODE: title, columns.TYPE: SIGNPOST}
        code, _, details = title.partition(" ")
        cells = {columns.CODE: code, columns.TYPE: DEVICE_OP, columns.ATTRIBUTES: self._attributes(code, details)}
        cells |= {column: self._text(name) for name, column in _TEXTS.items()}
        if fidelity := re.match(r"LoFi|HiFi\d", self._text(_FIDELITY), re.IGNORECASE):
            cells[columns.FIDELITY] = fidelity[0]
        figures = self._figures(code) | _shapes(details)
        # A number with six decimals is read as C's printf writes it, whatever decimal mark the file uses.
        return cells | {column: f"{value:.6f}" for column, value in figures.items() if value is not None}

    def _figures(self, code: str) -> dict[str, float | None]:
        figures = {column: self._number(name) for name, column in _COUNTS.items()}
        if self._header.find("Global Call Count") is None:
            figures[columns.CALL_COUNT] = self.id
        # Without a sub-device, Available Cores may be only tt-perf-report's assumption.
        if self._text("Sub Device ID"):
            figures[columns.CORES_AVAILABLE] = self._number("Available Cores")
        time, gap = self._number(_TIME), self._number(_GAP)
        figures[columns.GAP] = None if gap is None else gap * _NS_PER_US
        if time is None:
            return figures
        figures[columns.DURATION] = nanoseconds = time * _NS_PER_US
        teraflops, gigabytes, percent = self._number("FLOPs"), self._number("DRAM"), self._number("DRAM %")
        if teraflops:
            figures[columns.STATED_FLOPS] = teraflops * 1e12 * nanoseconds / 1e9
        # tt-perf-report counts bytes only for matmuls, and leaves the cell empty if no tensor is in DRAM.
        if teraflops and "matmul" in code.lower() and self._header.find("DRAM") is not None:
            figures[columns.STATED_BYTES] = (gigabytes or 0.0) * nanoseconds
        if gigabytes and percent:
            figures[columns.STATED_PEAK] = round(gigabytes / percent * 100, 0) * 1e9
        return figures

    def _attributes(self, code: str, details: str) -> str:
        blocks = [
            f"{option}={size:.0f}" for name, option in _BLOCKS.items() if (size := self._number(name)) is not None
        ]
        if self._text("DRAM Sharded").lower() == "true":
            return f"MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig({';'.join(blocks)})"
        if blocks:
            return f"MatmulProgramConfig({';'.join(blocks)})"
        if "matmul" in code.lower() and any(self._header.find(name) is None for name in _BLOCKS):
            return ""
        return details

    def _text(self, name: str) -> str:
        place = self._header.find(name)
        text = "" if place is None else self._cells[place].strip()
        return "" if text.lower() in ("none", "nan") else text

    def _number(self, name: str) -> float | None:
        return self._numbers.read(self._text(name), name, self.line)


def _in_execution_order(rows: list[_ReportRow]) -> list[_ReportRow]:
    """Undoes the report's sorting by host time, which mixes the replays of a trace. An ID is a line of the ops CSV."""
    ids = [id for row in rows if (id := row.id) is not None]
    # Where an ID repeats, several reports were joined.
    return sorted(rows, key=lambda row: row.id or 0.0) if len(set(ids)) == len(ids) else rows


def _shapes(details: str) -> dict[str, float]:
    if not (match := _PRODUCT.match(details)):
        return {}
    batches, rows, depth, width = (int(side or 1) for side in match.groups())
    shapes = (1, batches, rows, depth), (1, 1, depth, width), (1, batches, rows, width)
    return {
        f"{tensor}_{axis}": side
        for tensor, shape in zip(_TENSORS, shapes, strict=True)
        for axis, side in zip(columns.AXES, shape, strict=True)
    }
