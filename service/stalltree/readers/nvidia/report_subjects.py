"""Makes subjects of a binary report, from the answers of `report_worker.py` and from nvdisasm."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from stalltree.figures import plural
from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.context import ReadContext
from stalltree.readers.nvidia.launches import Launches
from stalltree.readers.nvidia.sass.cubins import Cubins
from stalltree.readers.nvidia.sass.describe import describe
from stalltree.readers.nvidia.sass.listing import Frame, Instruction, Listing
from stalltree.readers.stream import InputStream
from stalltree.v1 import Subject

# Sends a request to the worker, and yields its answers.
Ask = Callable[..., Iterator[Any]]


def subjects_from(ask: Ask, cubins: Cubins, stream: InputStream, context: ReadContext) -> list[Subject]:
    cubins.start(() if context.select else cubins.guess_symbols())
    launches = Launches(stream, context)
    launches.numbers.point = "."
    wanted = [name for fact in launches.catalogue.facts.values() for name in fact.counters]
    symbols: dict[str, Any] = {}  # By the launch's id. A launch without per-address data has None.
    for launch in ask("launches", wanted):
        if launch:
            counters = tuple((name, unit) for name, unit, _ in launch["counters"])
            cells = [str(value) for _, _, value in launch["counters"]]
            launches.add(id := str(len(symbols)), launch["name"], counters, cells, {})
            symbols[id] = launch["symbol"]
        elif symbols:
            context.note_loss("corrupt", f"The report is cut off after {plural(len(symbols), 'launch', 'launches')}.")
        else:
            stream.fail("the report is cut off in its first launch", line=0)
    subjects = launches.subjects()
    # A subject that has sites already got them from --source.
    symbols = {each.id: symbols[each.id] for each in subjects if symbols[each.id] is not None and not each.sites}
    cubins.start(symbols.values())
    answers = zip(symbols, ask("code", list(map(int, symbols)), wanted), strict=True)
    listings = {id: _listing(code, launches.catalogue) for id, code in answers if code}
    files = ({frame.path for each in listing.instructions for frame in each.frames} for listing in listings.values())
    if not cubins.nvdisasm and any(len(paths) > 1 for paths in files):
        message = "Lines in headers were not followed to their callers. That needs: pip install nvidia-cuda-nvdisasm"
        context.note("missing_tool", message)
    for subject in subjects:
        if listing := listings.get(subject.id):
            cubins.fill(listing, symbols[subject.id])
            _fill_remaining_texts(ask, int(subject.id), listing)
            describe(subject, listing, launches.catalogue)
    return subjects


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
    return Listing(instructions, code["entry"], source, code["opcodes"])


def _fill_remaining_texts(ask: Ask, launch: int, listing: Listing) -> None:
    """Asks NVIDIA's reader, which is slow at it, for the text of each instruction that nvdisasm did not give."""
    if blank := [instruction for instruction in listing.instructions if not instruction.text]:
        for instruction, text in zip(blank, ask("texts", launch, [each.address for each in blank]), strict=True):
            instruction.text = text
