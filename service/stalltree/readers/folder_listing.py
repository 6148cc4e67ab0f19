"""Lists the files in a folder, and looks into them without counting them as inputs."""

from collections.abc import Callable
from pathlib import Path

from stalltree.errors import InputError
from stalltree.readers.detection import Match
from stalltree.readers.files_read import FileRead, record, recording
from stalltree.readers.stream import InputStream, opened

EMPTY, UNOPENED, UNKNOWN = "is empty", "cannot be opened", "is of no known format"

_LEVELS = 5  # TensorBoard's logs have RUN/plugins/profile/TIME/FILE.


class Listing:
    """`files` are in order of depth. `faults` says why a file that was checked is not a profile."""

    def __init__(self, folder: Path, *, with_hidden: bool) -> None:
        self.folder = folder
        self.files: list[Path] = []
        self.faults: dict[Path, str] = {}
        folders = [folder]
        for _ in range(_LEVELS):
            paths = [path for each in folders for path in self._paths_in(each)]
            folders = []
            for path in sorted(path for path in paths if with_hidden or not path.name.startswith(".")):
                if path.is_dir():
                    folders.append(path)
                elif path.is_file() or not path.exists():  # A broken link can stand for a rank's file.
                    self.files.append(path)

    def match(self, path: Path, detect: Callable[[InputStream], Match | None]) -> Match | None:
        """Returns the format. A profile is recorded even if it is not read, so that no output overwrites it."""
        try:
            with recording(), opened(path) as stream:
                match = detect(stream)
        except InputError:
            self.faults[path] = UNOPENED
            return None
        if not match:
            self.faults[path] = UNKNOWN if stream.head.strip(b"\0 \t\r\n") else EMPTY
        elif not match.format.is_own_output:
            record([FileRead(path)])
        return match

    def _paths_in(self, folder: Path) -> list[Path]:
        try:
            return list(folder.iterdir())
        except OSError as error:
            if folder == self.folder:
                raise InputError(f"{folder}: {error.strerror}") from error
            self.faults[folder] = UNOPENED
            return []
