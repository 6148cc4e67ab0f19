"""Picks the rows between two signposts."""

from collections import Counter

from stalltree.errors import did_you_mean
from stalltree.figures import listed, plural
from stalltree.readers.context import ReadContext
from stalltree.readers.stream import InputStream
from stalltree.readers.tenstorrent import END, START
from stalltree.readers.tenstorrent.ops_table import SIGNPOST, Row


def rows_in_window(stream: InputStream, context: ReadContext, rows: list[Row]) -> list[Row]:
    """Returns the host and device rows that `--start` and `--end` ask for, or else all of them."""
    posts = [(place, row.name) for place, row in enumerate(rows) if row.type == SIGNPOST]
    first_post, last_post = context.take(START), context.take(END)
    start = _signpost(stream, posts, first_post, -1) if first_post else -1
    end = _signpost(stream, posts, last_post, start) if last_post else len(rows)
    window = [row for row in rows[start + 1 : end] if row.type != SIGNPOST]
    if strays := [f"line {row.line}" for row in window if not row.on_device and not row.on_host]:
        context.note_loss("skipped", f"Left out, for want of an OP CODE or a known OP TYPE: {listed(strays)}.")
        window = [row for row in window if row.on_device or row.on_host]
    uses = Counter(name for _, name in posts)
    known = listed([f"{name} (x{count})" if count > 1 else name for name, count in uses.items()], 4)
    if not window and posts and (first_post or last_post):
        stream.fail(f"no op lies in that window. The signposts are {known}", line=0)
    if first_post or last_post:
        context.note("window", f"Read {len(window):,} of {plural(len(rows) - len(posts), 'row')}, as asked.")
    elif posts:
        context.note("window", f"The whole file was read. Choose a part with --start and --end; signposts: {known}.")
    return window


def _signpost(stream: InputStream, posts: list[tuple[int, str]], wanted: str, after: int) -> int:
    """Returns the row of the first signpost with that name after the row `after`, or of the Nth use for NAME#N."""
    name, _, use = wanted.rpartition("#")
    if any(post == wanted for _, post in posts) or not (use.isascii() and use.isdigit() and len(use) < 9):
        places = [place for place, post in posts if post == wanted and place > after]
    else:
        places = [place for place, post in posts if post == name][int(use) - 1 : int(use)]
    if not places:
        names = list(dict.fromkeys(post for _, post in posts))
        hint = did_you_mean(wanted, set(names) - {wanted}) or f"; the file has {listed(names) or 'none'}"
        where = " after the start" if after >= 0 else ""
        stream.fail(f"no signpost '{wanted}'{where}{hint}", line=0)
    return places[0]
