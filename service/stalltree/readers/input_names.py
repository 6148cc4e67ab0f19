"""Names the files that were read as an answer may show them: without a folder, and without a host's name."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from stalltree.figures import shorten, valid_text
from stalltree.readers.discovery import known_formats
from stalltree.readers.files_read import STANDARD_INPUT, FileId, FileRead, file_id
from stalltree.v1 import Notice

_MOST_LISTED = 200
_WIDTH_IN_A_LIST = 80
_ENDING = r"(?:_sum|_trace|_results|\.trace|\.xplane)?\.[\w-]+(?:\.gz|\.zst)?$"


class InputNames:
    """`files` lists the files that have been opened, and grows while the profiles are read."""

    def __init__(self) -> None:
        self.files: list[FileRead] = []
        self._given: dict[FileId | None, str] = {}
        self._stored: dict[FileId | None, Sequence[str]] = {}

    def rename(self, paths: Iterable[Path], name: str) -> None:
        """Shows these files under one name, such as their rank's. An empty name keeps the files off the list."""
        self._given |= dict.fromkeys(filter(None, map(file_id, paths)), name)

    def stand_for(self, path: Path, names: Sequence[str]) -> None:
        """Lists these names in place of a file of stored facts, so that the answer names the original profiles."""
        self._stored[file_id(path)] = names

    def of(self, path: Path) -> str:
        """Returns a file's name. A folder, which can be named after a host, goes by the first file read in it."""
        if path.is_dir():
            inside = (file.path for file in self.files if file.name and file.path.is_relative_to(path))
            return next(map(self.of, inside), "a folder")
        if (given := self._given.get(file_id(path))) is not None:
            return given
        if path == STANDARD_INPUT:
            return "standard input"
        patterns = (format.after_host for format in known_formats() if format.after_host)
        if found := next(filter(None, (re.search(pattern, path.name) for pattern in patterns)), None):
            return f"*{found[0]}"
        return valid_text(path.name)

    def of_form(self, path: Path, original: Path) -> str:
        """Returns the name of another form of a file. If the original's name is hidden, so is their common stem."""
        if self.of(original) == valid_text(original.name):
            return self.of(path)
        return "*" + "".join(re.findall(_ENDING, path.name)[:1])

    def listed(self) -> list[str]:
        """Returns each file's name once, with ranks first and in order. Temporary copies are gone by now."""
        paths: dict[FileId | None, Path] = {}
        for file in self.files:
            if file.name:
                paths.setdefault(file_id(file.path), file.path)
        names = list(dict.fromkeys(name for id, name in self._given.items() if name and id in paths))
        for id, path in paths.items():
            if id and id not in self._given:
                names += self._stored.get(id) or [self.of(path)]
        if len(names) > _MOST_LISTED:
            names[_MOST_LISTED - 1 :] = [f"and {len(names) - _MOST_LISTED + 1:,} more"]
        return names

    def hide_paths(self, notices: Iterable[Notice], folders: Iterable[Path]) -> None:
        """Replaces the paths in notices with bare names. Readers use paths, since error messages need them."""
        # A name without a folder or a suffix could be any word of a message.
        paths = {file.name: file.path for file in reversed(self.files) if re.search(r"[./\\]", file.name)}
        paths |= {folder_name(folder): folder for folder in folders}
        # In a list, a long path has lost its end, and with it the file's name.
        texts = sorted({*paths, *(shorten(text, _WIDTH_IN_A_LIST) for text in paths)}, key=len, reverse=True)

        @cache  # A dump has thousands of files, and as many equal notices.
        def without_paths(message: str) -> str:
            for text in filter(message.__contains__, texts):
                name = self.of(paths[text]) if text in paths else "a file"
                message = name.join(re.split(rf"(?<![\w./-]){re.escape(text)}(?![\w/-])", message))
            return message

        for notice in notices:
            notice.message = without_paths(notice.message)


def folder_name(folder: Path) -> str:
    """Returns what messages call a folder. The slash lets `hide_paths` tell the name from an ordinary word."""
    return f"{valid_text(folder).rstrip('/')}/"
