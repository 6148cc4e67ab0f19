"""Reads the rows of an SQLite database that may be damaged, or of another version."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from stalltree.readers.stream import InputStream, opened

_JOURNALS = ("-wal", "-journal")
# A view in the file can run for ever. One row of a real trace takes some hundred of SQLite's steps.
_STEPS_PER_BYTE, _STEPS_PER_CHECK = 100, 100_000


class Database:
    """Tolerates missing tables and columns, since profiler versions differ and empty tables may be left out."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
        self.is_damaged = False

    def rows(self, table: str, columns: str) -> Iterator[tuple[Any, ...]]:
        """Yields the rows up to any damage, with None for a missing column. Never pass names that an input chose."""
        if table not in self.tables:
            return
        try:
            present = {row[1] for row in self._connection.execute(f"PRAGMA table_info({table})")}
            chosen = ", ".join(f'"{name}"' if name in present else "NULL" for name in columns.split())
            yield from self._connection.execute(f"SELECT {chosen} FROM {table}")
        except sqlite3.DatabaseError:
            self.is_damaged = True


@contextmanager
def database_in(stream: InputStream) -> Iterator[Database]:
    """Opens the database that the stream holds, and leaves the user's files as they are.

    SQLite needs a plain file, and writes to it and beside it to apply a journal. So any other input is copied.
    """
    journals = _journals_of(stream)
    if stream.path and not stream.compressed and not journals:
        with database_at(stream.path, stream) as database:
            yield database
        return
    with tempfile.TemporaryDirectory(prefix="stalltree-") as folder:
        copy = stream.save_as(Path(folder, "input.sqlite"))
        for suffix, journal in journals.items():
            with opened(journal) as content:
                content.save_as(copy.with_name(copy.name + suffix))
        with database_at(copy, stream, has_journal=bool(journals)) as database:
            yield database


def _journals_of(stream: InputStream) -> dict[str, Path]:
    """Returns the database's write-ahead log and rollback journal by suffix, if they exist and are not empty."""
    if not stream.path or stream.compressed:
        return {}
    beside = {suffix: Path(f"{stream.path.resolve()}{suffix}") for suffix in _JOURNALS}
    return {suffix: path for suffix, path in beside.items() if path.is_file() and path.stat().st_size}


@contextmanager
def database_at(path: Path, stream: InputStream, *, has_journal: bool = False) -> Iterator[Database]:
    """Opens the database at the path. The stream is the input that it came from, for messages."""
    size = sum(file.stat().st_size for file in (path.parent.iterdir() if has_journal else [path]))
    # A handler that is not Python code, since SQLite would swallow a Ctrl-C that arrives in one.
    must_stop = chain(repeat(False, _STEPS_PER_BYTE * size // _STEPS_PER_CHECK + 10), repeat(True))
    address = f"{path.resolve().as_uri()}?immutable={int(not has_journal)}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as connection:
            connection.text_factory = lambda text: text.decode(errors="replace")
            connection.set_progress_handler(must_stop.__next__, _STEPS_PER_CHECK)
            # This has SQLite read a file that is shorter than its header says. Nothing is written.
            connection.execute("PRAGMA writable_schema = ON")
            yield Database(connection)
    except sqlite3.DatabaseError as error:
        stream.fail(f"the database is damaged: {error}", line=0)
