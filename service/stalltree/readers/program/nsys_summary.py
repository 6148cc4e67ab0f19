"""Reads a `_sum` report of `nsys stats`. It has totals but no timestamps, so it gives ranked ops and no run."""

from stalltree.figures import plural
from stalltree.readers.context import ReadContext
from stalltree.readers.program import OP_KIND
from stalltree.readers.program.formats.nsys_csv import without_range, work_name
from stalltree.readers.program.formats.rows import Rows
from stalltree.readers.program.vocabulary import Vocabulary
from stalltree.readers.repeats import MOST_REPEATS
from stalltree.readers.stream import InputStream
from stalltree.v1 import Subject

_COUNTS, _NAMES = ("instances", "num calls", "count", "operations"), ("name", "operation", "range")


def read(stream: InputStream, context: ReadContext) -> list[Subject]:
    catalogue = context.catalogue(OP_KIND)
    vocabulary, rows = Vocabulary(catalogue.tables, catalogue.thresholds), Rows(stream, r"Total Time \(\w+\)")
    count_column, name_column = (next(filter(rows.has, columns), columns[0]) for columns in (_COUNTS, _NAMES))
    rows.require("total time", count_column, name_column)
    is_host = rows.has("num calls") or rows.has("range")
    ops: list[Subject] = []
    untimed = 0
    for row in rows:
        name = row.text(name_column) if is_host else work_name(without_range(row.text(name_column)))
        count, total = row.number(count_column), row.number("total time")
        if min(count, total) <= 0:
            untimed += 1
            continue
        op = Subject(kind=OP_KIND, id=f"op{len(ops) + 1}", name=name, count=min(count, MOST_REPEATS), total_ns=total)
        op.duration_ns = total / count
        if not is_host:
            labels = {"work.group": vocabulary.class_of(name), "work.unit": vocabulary.meaning("kernels.units", name)}
            op.sites.add(name=name, kind="kernel", labels=labels, metrics={"total_ns": total, "count": count})
        ops.append(op)
    if untimed:
        context.note_loss("untimed", f"Left out, for want of a time or a count: {plural(untimed, 'row')}.")
    what = "the host's calls or ranges, which can nest" if is_host else "the device's work, counting overlap twice"
    context.note(
        "totals_only",
        f"This report only ranks {what}, and shows no idle time. For a step's causes and gains, analyze the "
        ".nsys-rep or its .sqlite.",
    )
    return ops
