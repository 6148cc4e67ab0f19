"""Reads the rows of an ops CSV between two signposts, drops corrupt timings, and merges the devices."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter

from stalltree.errors import did_you_mean
from stalltree.figures import listed, plural
from stalltree.readers.job import Job
from stalltree.readers.numbers import Numbers
from stalltree.readers.stream import InputStream
from stalltree.readers.table import Table
from stalltree.readers.tenstorrent import END, START

DURATION, GAP = "DEVICE KERNEL DURATION [ns]", "OP TO OP LATENCY [ns]"

_TENSOR_COLUMN = re.compile(r"(in|out)put_\d", re.IGNORECASE)
_OP_TYPES = ("tt_", "python_")
_SETTINGS = ("ATTRIBUTES", "MATH FIDELITY", "CORE COUNT", "AVAILABLE WORKER CORE COUNT")
_OTHERS = (
    *("OP CODE", "OP TYPE", "GLOBAL CALL COUNT", "DEVICE ID", "DEVICE ARCH", "HOST DURATION [ns]", DURATION, GAP),
    *("DEVICE FW START CYCLE", "DEVICE FW END CYCLE", "DEVICE FW DURATION [ns]", "SUB DEVICE ID"),
    *("METAL TRACE ID", "METAL TRACE REPLAY SESSION ID", "PROGRAM CACHE HIT", "CompileProgram_TT_HOST_FUNC [ns]"),
)
# A gap more negative than this means that markers were lost, not that ops overlapped.
_LOST_MARKER_NS = 1e6


@dataclass(slots=True)
class Row:
    line: int
    name: str
    cells: tuple[str, ...]
    settings: tuple[str, ...]  # Equal for repeats of an op.
    type: str = ""
    duration: float | None = None
    gap: float | None = None
    host_before: float = 0.0  # The time of host ops since the last device op.
    # Over the devices that ran it.
    fastest: float | None = None
    mean: float | None = None


class Trace:
    """Reads the file, and keeps the device ops of the window in file order: replays carry stale host times."""

    def __init__(self, stream: InputStream, job: Job, wanted: Callable[[str], bool]) -> None:
        self._stream, self._job = stream, job
        self._numbers = Numbers(stream.name)
        table = Table(stream, "OP CODE")
        extra = [name for name in table.columns.names if wanted(name)]
        self.setting_names = [n for n in _SETTINGS if table.columns.find(n) is not None]
        self.setting_names += [name.upper() for name in table.columns.names if _TENSOR_COLUMN.match(name)]
        names = [name for name in (*_OTHERS, *extra) if table.columns.find(name) is not None]
        self._names = names
        self.places = {name: place for place, name in enumerate(names)}
        self.host_ops: Counter[str] = Counter()
        self.host_ns = 0.0
        self.rows = self._timed(self._window(self._read(table, names)))

    def text(self, row: Row, column: str) -> str:
        return row.cells[self.places[column]].strip() if column in self.places else ""

    def number(self, row: Row, column: str) -> float | None:
        return self._numbers.read(self.text(row, column), column, row.line)

    def numbers_in(self, row: Row) -> Callable[[int], float | None]:
        """Returns a function that reads the row's cell at one of the `places`."""
        return self._numbers.in_row(row.cells, self._names, row.line)

    def parse(self, cell: str, column: str, row: Row) -> float | None:
        return self._numbers.read(cell, column, row.line)

    def _read(self, table: Table, names: list[str]) -> list[Row]:
        code = table.columns.required("OP CODE")
        # The op's code twice more, so that each getter gives a tuple.
        cells = itemgetter(*map(table.columns.required, names), code, code)
        settings = itemgetter(*map(table.columns.required, self.setting_names), code, code)
        shared: dict[tuple[str, ...], tuple[str, ...]] = {}
        rows = []
        for row in table:
            if name := row[code].strip():
                own = tuple(map(str.strip, settings(row)))
                op = Row(self._stream.line, name, cells(row), shared.setdefault(own, own))
                op.type = self._type(op)
                self._numbers.observe(op.cells)
                rows.append(op)
        return rows

    def _type(self, row: Row) -> str:
        """Returns the row's OP TYPE, or the likeliest one where the file lacks that column."""
        if "OP TYPE" in self.places:
            return self.text(row, "OP TYPE").lower()
        if "(torch)" in row.name:
            return "python_fallback"
        return "tt_dnn_device" if any(row.settings[: len(self.setting_names)]) else "signpost"

    def _window(self, rows: list[Row]) -> list[Row]:
        posts = [(place, row.name) for place, row in enumerate(rows) if row.type == "signpost"]
        first_post, last_post = self._job.take(START), self._job.take(END)
        start = self._signpost(posts, first_post, -1) if first_post else -1
        end = self._signpost(posts, last_post, start) if last_post else len(rows)
        window = [row for row in rows[start + 1 : end] if row.type != "signpost"]
        if strays := [f"line {row.line}" for row in window if not row.type.startswith(_OP_TYPES)]:
            self._job.note_loss("skipped", f"Left out, for want of a known OP TYPE: {listed(strays)}.")
            window = [row for row in window if row.type.startswith(_OP_TYPES)]
        uses = Counter(name for _, name in posts)
        known = listed([f"{name} (x{count})" if count > 1 else name for name, count in uses.items()], 4)
        if not window and posts and (first_post or last_post):
            self._stream.fail(f"no op lies in that window. The signposts are {known}", line=0)
        if first_post or last_post:
            self._job.note("window", f"Read {len(window):,} of {plural(len(rows) - len(posts), 'row')}, as asked.")
        elif posts:
            self._job.note("window", f"Read the whole file. Choose a part with --start and --end; signposts: {known}.")
        return window

    def _signpost(self, posts: list[tuple[int, str]], wanted: str, after: int) -> int:
        """Returns the place of the first signpost of that name after a place, or of its Nth use for NAME#N."""
        name, _, use = wanted.rpartition("#")
        if any(post == wanted for _, post in posts) or not (use.isascii() and use.isdigit() and len(use) < 9):
            places = [place for place, post in posts if post == wanted and place > after]
        else:
            places = [place for place, post in posts if post == name][int(use) - 1 : int(use)]
        if not places:
            names = list(dict.fromkeys(post for _, post in posts))
            hint = did_you_mean(wanted, set(names) - {wanted}) or f"; the file has {listed(names) or 'none'}"
            where = " after the start" if after >= 0 else ""
            self._stream.fail(f"no signpost '{wanted}'{where}{hint}", line=0)
        return places[0]

    def _timed(self, window: list[Row]) -> list[Row]:
        ops, host, corrupt = [], 0.0, 0
        trusted: dict[str, bool] = {}  # By device: whether the last op's end is known.
        for row in window:
            if row.type in ("python_fallback", "tt_dnn_cpu"):
                self.host_ops[row.name] += 1
                spent = max(0.0, self.number(row, "HOST DURATION [ns]") or 0.0)
                host += spent
                self.host_ns += spent
                continue
            duration, gap, device = (self.number(row, DURATION), self.number(row, GAP), self.text(row, "DEVICE ID"))
            lost = duration is not None and (duration < 0 or (gap or 0.0) < -max(_LOST_MARKER_NS, duration / 2))
            if lost:
                corrupt += 1
            else:
                row.duration, row.host_before, host = duration or None, host, 0.0
                row.gap = max(0.0, gap) if gap is not None and trusted.get(device) else None
                ops.append(row)
            trusted[device] = not lost and duration is not None
        if corrupt:
            self._job.note_loss(
                "implausible", f"Dropped {plural(corrupt, 'op')} with corrupt timings, and the gaps after them."
            )
        return ops

    def merged(self, is_collective: Callable[[str], bool]) -> list[Row]:
        """Returns one row for each op: that of the slowest device, with the mean time for a collective."""
        seen: Counter[tuple[str, str]] = Counter()
        copies: dict[tuple[str, int], list[Row]] = defaultdict(list)
        for row in self.rows:
            on_device = row.name, self.text(row, "DEVICE ID")
            seen[on_device] += 1
            copies[row.name, seen[on_device]].append(row)
        merged = []
        for rows in copies.values():
            slowest = max(rows, key=lambda row: row.duration or 0.0)
            merged.append(slowest)
            if len(times := [row.duration for row in rows if row.duration]) > 1:
                slowest.fastest, slowest.mean = min(times), statistics.fmean(times)
                slowest.duration = slowest.mean if is_collective(slowest.name) else slowest.duration
                slowest.host_before = rows[0].host_before
        return merged
