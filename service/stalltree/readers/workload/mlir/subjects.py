"""Makes a subject of each distinct attention and matmul op of an MLIR file."""

import copy
import re

from stalltree.figures import listed
from stalltree.readers.context import ReadContext
from stalltree.readers.repeats import MOST_REPEATS, Group, Repeat, groups_of
from stalltree.readers.stream import InputStream
from stalltree.readers.workload import KIND
from stalltree.readers.workload.assumed_chip import mark_assumed_chip
from stalltree.readers.workload.mlir.executions import Doubt, Execution, Times, executions_of
from stalltree.readers.workload.mlir.listing import Listing, read_listing
from stalltree.readers.workload.mlir.omissions import note_omissions, refuse
from stalltree.readers.workload.mlir.ops import Aliases
from stalltree.readers.workload.mlir.parser import MOST_NESTING, NestingError, parse
from stalltree.readers.workload.mlir.roles import Roles
from stalltree.readers.workload.mlir.tally import Tally, Work
from stalltree.v1 import Subject

_PARTITIONS = re.compile(r"\bmhlo\.num_partitions\s*=\s*(\d{1,9})")
_DOUBTS_SHOWN = 3


def read(stream: InputStream, context: ReadContext) -> list[Subject]:
    """Returns a subject for each distinct op, in the file's order, with the mean of the times given for it."""
    listing, catalogue = read_listing(stream), context.catalogue(KIND)
    roles = Roles(catalogue)
    try:
        live, commented_out = _executions(listing, roles, context)
    except NestingError as error:
        stream.fail(f"regions are nested deeper than the limit of {MOST_NESTING} levels", error.args[0])
    tally = Tally(listing.remarks, roles, catalogue)
    tally.count(live, commented_out)
    if not tally.work:
        refuse(stream, tally.omissions)
    groups = groups_of(map(_repeat, _that_runs(tally.work, context)))
    subjects = [_summed_up(group, str(number)) for number, group in enumerate(groups, 1)]
    note_omissions(tally.omissions, subjects, context)
    mark_assumed_chip(subjects, context)
    return subjects


def _executions(listing: Listing, roles: Roles, context: ReadContext) -> tuple[list[Execution], list[Execution]]:
    """Returns the executions of the code and of the code in comments, and notes what makes the whole file doubtful."""
    aliases = Aliases()
    program = parse(listing.code, aliases)
    if program.is_cut_off:
        context.note_loss("truncated", "The file ends inside a region or a bracket, so ops and calls may be missing.")
    if listing.dumps > 1:
        context.note(
            "low_confidence", f"The file holds {listing.dumps:,} IR dumps, and each is counted. Keep only one."
        )
    partitions = [int(found[1]) for op in program.body.ops if (found := _PARTITIONS.search(op.source))]
    if (chips := max(partitions, default=1)) > 1:
        context.note(
            "low_confidence", f"The program is split over {chips:,} chips, and each op is costed as if on one."
        )
    # Code in comments may use the aliases of the live code, but not change them.
    own_aliases = copy.deepcopy(aliases) if listing.commented_out else aliases
    commented_out = []
    for passage in listing.commented_out:
        commented_out += executions_of(parse(passage, own_aliases).body, roles, listing.separators)
    return executions_of(program.body, roles, listing.separators), commented_out


def _that_runs(work: list[Work], context: ReadContext) -> list[Work]:
    """Leaves out the ops that never run, unless the file has no others."""
    running = [each for each in work if each.times.total]
    if not running:
        doubt = Doubt(0, "nothing in the file runs this op, which is counted once")
        return [each._replace(times=Times(doubt=doubt)) for each in work]
    for_nothing = {each.line: each for each in work}.keys() - {each.line for each in running}
    if unused := [f"{each.subject.name} on line {each.line}" for each in work if each.line in for_nothing]:
        where = "a private function that nothing calls, or a loop of no trips"
        context.note("skipped", f"Not counted, being in {where}: {listed(list(dict.fromkeys(unused)), 3)}.")
    return running


def _repeat(work: Work) -> Repeat[Work]:
    """Returns the op as a repeat of those with the same facts. Ops with a time stay apart from those without."""
    op = work.subject
    key = op.name, frozenset(op.metrics.items()), frozenset(op.labels.items()), bool(op.duration_ns)
    return Repeat("", key, op.duration_ns, work, work.times.total)


def _summed_up(group: Group[Work], id: str) -> Subject:
    subject = group[0].detail.subject
    subject.id, subject.count = id, min(MOST_REPEATS, group.times)
    if subject.duration_ns:
        subject.duration_ns = group.total_ns / group.times
    doubts = {doubt for repeat in group if (doubt := repeat.detail.times.doubt)}
    if group.times > MOST_REPEATS:
        doubts.add(Doubt(0, f"it runs at least {group.times:,} times, more than a count can hold"))
    if doubts:
        reasons = [doubt.reason for doubt in sorted(doubts)]
        more = f"; and {len(reasons) - _DOUBTS_SHOWN:,} more reasons" if len(reasons) > _DOUBTS_SHOWN else ""
        subject.assumed.extend(["count", "total_ns"])
        subject.notices.add(
            code="assumed",
            message=f"The count of {subject.count:,} is assumed: {'; '.join(reasons[:_DOUBTS_SHOWN])}{more}. "
            "Give the real one above the op, as `// occurrences 10`.",
            loses_time=any(doubt.may_be_more for doubt in doubts),
        )
    return subject
