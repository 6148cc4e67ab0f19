"""What one call may ask of a server. Each limit is far above real use."""

from collections.abc import Iterator, Sized

from google.protobuf.message import Message

from stalltree.errors import InputError
from stalltree.v1 import DiagnoseRequest, Subject

MESSAGE_BYTES = 32 << 20
CALLS_AT_ONCE = 256
PUBLIC_CALLS_AT_ONCE = 128  # Health and reflection.
# A call's total idle time may be this many times the idle time-out.
IDLE_BUDGET_FACTOR = 10
SUBJECTS_PER_MESSAGE = 5_000
SUBJECTS_PER_STREAM = 100_000
FACTS = 10_000
SITES = 10_000
NAMES = 10_000  # Entries of `inputs`, and of `excluded`.
NOTICES = 1_000
LANES = 1_000
STRING_LENGTH = 65_536
DETAILS_LENGTH = 600  # Characters of a status's text, which travels in a header.


def check_request(request: DiagnoseRequest, field: str = "") -> None:
    check_envelope(request, field)
    for index, subject in enumerate(request.subjects):
        check_subject(subject, f"{field}subjects[{index}]")


def check_envelope(request: DiagnoseRequest, field: str = "") -> None:
    """Checks everything in a request except the contents of its subjects."""
    _check_count(f"{field}subjects", request.subjects, SUBJECTS_PER_MESSAGE)
    _check_count(f"{field}notices", request.notices, NOTICES)
    _check_count(f"{field}hardware.figures", request.hardware.figures, FACTS)
    _check_count(f"{field}hardware.texts", request.hardware.texts, FACTS)
    check_strings(request.hardware, f"{field}hardware")
    for name in ("inputs", "excluded"):
        _check_count(f"{field}{name}", getattr(request, name), NAMES)
        for index, text in enumerate(getattr(request, name)):
            _check_length(f"{field}{name}[{index}]", text)
    for index, notice in enumerate(request.notices):
        check_strings(notice, f"{field}notices[{index}]")


def check_subject(subject: Subject, field: str) -> None:
    for name in ("metrics", "labels", "counters", "assumed"):
        _check_count(f"{field}.{name}", getattr(subject, name), FACTS)
    _check_count(f"{field}.notices", subject.notices, NOTICES)
    _check_count(f"{field}.sites", subject.sites, SITES)
    for index, site in enumerate(subject.sites):
        _check_count(f"{field}.sites[{index}].metrics", site.metrics, FACTS)
    _check_count(f"{field}.code", subject.code, SITES)
    _check_count(f"{field}.timelines", [lane for timeline in subject.timelines for lane in timeline.lanes], LANES)
    check_strings(subject, field)


def check_strings(message: Message, field: str) -> None:
    if message.ByteSize() <= STRING_LENGTH:
        return
    for name, value in _members(message):
        if isinstance(value, Message):
            check_strings(value, f"{field}.{name}")
        elif isinstance(value, str):
            _check_length(f"{field}.{name}", value)


def _check_length(field: str, text: str) -> None:
    if len(text) > STRING_LENGTH:
        raise InputError(f"{field}: {len(text):,} characters, over the limit of {STRING_LENGTH:,}")


def _members(message: Message) -> Iterator[tuple[str, object]]:
    for descriptor, value in message.ListFields():
        if hasattr(value, "items"):
            yield from ((descriptor.name, part) for entry in value.items() for part in entry)
        elif descriptor.is_repeated:
            yield from ((f"{descriptor.name}[{index}]", item) for index, item in enumerate(value))
        else:
            yield descriptor.name, value


def _check_count(field: str, items: Sized, limit: int) -> None:
    if len(items) > limit:
        raise InputError(f"{field}: {len(items):,} entries, over the limit of {limit:,}")
