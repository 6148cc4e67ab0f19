"""Lists the files of a rule or hardware folder. It stays consistent while a deployment swaps a symbolic link."""

import os
from collections import deque
from pathlib import Path, PurePath


class FolderError(Exception):
    """A part of a folder cannot be read. `place` is its path inside that folder."""

    def __init__(self, place: PurePath, reason: str | None) -> None:
        super().__init__(reason)
        self.place = place


class Links:
    """Reads each symbolic link once, so that all paths through a link lead to one revision of its target."""

    def __init__(self) -> None:
        self._targets: dict[Path, Path] = {}

    def resolved(self, path: Path) -> Path:
        """Returns the absolute path without links."""
        real = Path()
        for part in path.absolute().parts:
            real = real.parent if part == ".." else self._target(real / part)
        return real

    def _target(self, path: Path) -> Path:
        if path not in self._targets:
            path.stat()  # Raises for a link that leads nowhere, or to itself.
            self._targets[path] = self.resolved(path.parent / path.readlink()) if path.is_symlink() else path
        return self._targets[path]


def files_in(folder: Path, suffixes: tuple[str, ...], links: Links) -> list[tuple[PurePath, Path]]:
    """Returns each file's path inside the folder and its real path, in order. A folder is read only once."""
    found, seen, place = [], set[Path](), PurePath()
    waiting = deque([(place, folder)])
    try:
        while waiting:
            place, path = waiting.popleft()
            real = links.resolved(path)
            if place.name and not real.is_dir():
                found += [(place, real)] if place.name.lower().endswith(suffixes) else []
            elif real not in seen:
                if real in links.resolved(folder).parents:
                    raise FolderError(place, "links to a folder that holds the whole pack, which makes a loop")
                seen.add(real)
                for entry in _visible_entries(real):
                    if entry.is_symlink():  # Last, so that a folder goes by its own name rather than by a link's.
                        waiting.append((place / entry.name, Path(entry)))
                    elif entry.is_dir():
                        waiting.appendleft((place / entry.name, Path(entry)))
                    elif entry.name.lower().endswith(suffixes):
                        found.append((place / entry.name, Path(entry)))
    except (FileNotFoundError, NotADirectoryError) as error:
        is_link = place.name and path.is_symlink()
        raise FolderError(place, "a symbolic link that leads nowhere" if is_link else "no such folder") from error
    except OSError as error:
        raise FolderError(place, error.strerror) from error
    return sorted(found)


def _visible_entries(folder: Path) -> list[os.DirEntry[str]]:
    """Editors and mounted volumes keep their own copies under dotted names."""
    return sorted((entry for entry in os.scandir(folder) if not entry.name.startswith(".")), key=os.fspath)
