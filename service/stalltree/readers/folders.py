"""Finds the profiles in a folder. A profile's exports and side files do not count as further profiles."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from stalltree.errors import InputError
from stalltree.figures import listed
from stalltree.readers.detection import Match, match_by_first_lines, match_by_head, match_json
from stalltree.readers.discovery import declared
from stalltree.readers.files_read import FileRead, file_id, record
from stalltree.readers.folder_listing import EMPTY, UNOPENED, Listing
from stalltree.readers.signatures import FileInFolder, FilesInFolder, Format, WholeFolder, unpacked_name

# Only files with these suffixes are recognised by content, since source code and notes can quote a profile.
_DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".log", ".out", ".mlir", ".db")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_MOST_LOOKED_INTO = 200
_LINES_BESIDE_A_PROFILE = 300  # Searching every line of a program's logs would take longer than reading the profile.


class Profile(NamedTuple):
    files: list[Path]
    format: Format | None = None
    # Set where a reader takes the whole folder, and finds its files itself.
    folder: Path | None = None
    reader: str = ""
    is_trace: bool = False
    # Files that are named like traces but cannot be read, each with the reason. A rank that crashes leaves such a file.
    unreadable: Mapping[Path, str] = {}

    @property
    def path(self) -> Path:
        return self.folder or self.files[0]


class FolderContents(NamedTuple):
    profiles: list[Profile]  # One profile, or a trace followed by kernel reports that may belong to it.
    unread: dict[Path, str]  # Other possible profiles, each with a clause such as "holds stored facts".
    other_forms: Mapping[Path, Path] = {}  # Exports of a profile, each with the file that is read in its place.
    unchecked: int = 0  # The number of files beyond `_MOST_LOOKED_INTO`.


def profiles_in(folder: Path) -> FolderContents:
    """Searches a folder. Hidden files and subfolders are searched only if no other file is a profile."""
    for with_hidden in (False, True):
        listing = Listing(folder, with_hidden=with_hidden)
        search = _Search(listing)
        if profiles := search.profiles():
            chosen, unread = _chosen(profiles, listing)
            unread |= {each.path: "holds stored facts" for each in search.stored if each not in chosen}
            return FolderContents(chosen, unread, search.other_forms, search.unchecked)
    if unopened := [path for path, fault in listing.faults.items() if fault == UNOPENED]:
        return FolderContents([Profile(unopened[:1])], {})  # Reading it gives the reason.
    shown = [each.shown for _, each in declared(FilesInFolder)]
    shown += [each.shown for _, each in declared(WholeFolder)] + [each.shown for _, each in declared(FileInFolder)]
    names = ", ".join(name for each in shown for name in each)
    raise InputError(f"{folder}: holds no {names} or other file of a known format")


def _chosen(profiles: list[Profile], listing: Listing) -> tuple[list[Profile], dict[Path, str]]:
    # A dump that the user names wins over the dumps in its subfolders, since there is no other way to name it.
    named = next((profile for profile in profiles if profile.folder == listing.folder), None)
    inner = [profile for profile in profiles if named and profile is not named and profile.reader == named.reader]
    first, *others = outer = [profile for profile in profiles if profile not in inner]
    if others and not (first.is_trace and all(each.format and each.format.joins_a_trace for each in others)):
        raise several_profiles(listing.folder, outer)
    return outer, _unread(listing, first) | {profile.path: "holds another profile" for profile in inner}


def several_profiles(folder: Path, profiles: Sequence[Profile], reason: str = "") -> InputError:
    paths = [profile.files[0] if profile.path == folder else profile.path for profile in profiles]
    names = listed([str(path.relative_to(folder)) for path in paths], 4)
    return InputError(f"{folder}: holds several profiles; name one of {names}{reason and f'. {reason}'}")


def _unread(listing: Listing, first: Profile) -> dict[Path, str]:
    """Returns the faulty files that need a notice. Files that may be a trace's ranks are left to the trace reader."""

    def is_noted(path: Path, fault: str) -> bool:
        if any(each.suffix_of(path) for _, each in declared(FilesInFolder)):
            return not first.is_trace and fault in (EMPTY, UNOPENED)
        return fault == UNOPENED

    return {path: fault for path, fault in listing.faults.items() if is_noted(path, fault)}


class _Search:
    """Finds profiles by the file names that profilers give, then by content. No file is claimed twice."""

    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self._left = dict.fromkeys(listing.files)
        self._traces: dict[str, list[Path]] = {format.description: [] for format, _ in declared(FilesInFolder)}
        self._unreadable: dict[Path, str] = {}
        self._trace_stems: dict[tuple[Path, str], Path] = {}
        self._others: list[Profile] = []
        self.unchecked = 0
        self.stored: list[Profile] = []
        self.other_forms: dict[Path, Path] = {}

    def profiles(self) -> list[Profile]:
        for format, whole in declared(WholeFolder):
            self._others += self._whole_folders(format, whole)
        for format, single in sorted(declared(FileInFolder), key=lambda entry: entry[1].rank):
            self._others += [Profile([path], format) for path in self._take(self._named(single.pattern))]
        for format, several in declared(FilesInFolder):
            self._add_traces(format, several)
        unsure = self._add_by_content()
        self._add_json()
        profiles = [
            Profile(files, format, is_trace=True, unreadable=self._unreadable)
            for format, _ in declared(FilesInFolder)
            if (files := self._traces[format.description])
        ] + self._others
        # A link to a profile is not a second one.
        distinct = {file_id(profile.path): profile for profile in reversed(profiles)}
        return [profile for profile in profiles if distinct[file_id(profile.path)] is profile] or unsure or self.stored

    def _named(self, pattern: str) -> list[Path]:
        return [path for path in self._left if re.search(pattern, path.name)]

    def _take(self, paths: list[Path]) -> list[Path]:
        for path in paths:
            self._left.pop(path, None)
        return paths

    def _whole_folders(self, format: Format, signature: WholeFolder) -> Iterator[Profile]:
        while named := self._named(signature.pattern):
            homes = {path: _profile_folder(path, self._listing.folder, signature) for path in named}
            home = min(homes.values(), key=lambda home: len(home.parts))
            files = self._take([path for path in named if homes[path] == home])
            inside = {path: path.relative_to(home).as_posix() for path in self._left if path.is_relative_to(home)}
            members = self._take(
                [path for path in inside if signature.members and re.search(signature.members, inside[path])]
            )
            traces = self._take(self._traces_of_the_same_run(files, signature))
            self.other_forms |= dict.fromkeys(traces, files[0])
            record(map(FileRead, [*files, *members, *traces]))
            yield Profile(files, format, home, signature.reader)

    def _traces_of_the_same_run(self, files: Sequence[Path], signature: WholeFolder) -> list[Path]:
        """Returns the traces that share a prefix with a counter file. Collecting counters distorts their timing."""
        prefixes = {(path.parent, re.split(signature.pattern, path.name)[0]) for path in files}
        return [
            path
            for _, each in declared(FilesInFolder)
            for path in self._left
            if each.suffix_of(path).startswith("_") and (path.parent, f"{each.stem_of(path)}_") in prefixes
        ]

    def _add_traces(self, format: Format, signature: FilesInFolder) -> None:
        suffixes = {path: suffix for path in self._left if (suffix := signature.suffix_of(path))}
        by_stem: dict[tuple[Path, str], Path] = {}
        originals: dict[Path, Path] = {}
        for path in sorted(suffixes, key=lambda path: signature.suffixes.index(suffixes[path])):
            if (match := self._listing.match(path, match_by_head)) and match.format is format:
                originals[path] = by_stem.setdefault((path.parent, signature.stem_of(path)), *self._take([path]))
        copied = {home: path for (home, stem), path in by_stem.items() if stem not in signature.copies}
        originals |= {
            path: copied[home] for (home, stem), path in by_stem.items() if stem in signature.copies and home in copied
        }
        self._traces[format.description] += sorted(path for path, original in originals.items() if path == original)
        self.other_forms |= {path: original for path, original in originals.items() if path != original}
        self._trace_stems |= by_stem
        for path in suffixes.keys() & self._listing.faults.keys():
            if (path.parent, signature.stem_of(path)) not in by_stem:
                self._unreadable[path] = self._listing.faults[path]

    def _add_by_content(self) -> list[Profile]:
        """Adds the profiles in files that the user has named. Returns a file to try if the folder has no profile."""
        has_profile = self._others or self._trace_stems
        detect = partial(match_by_first_lines, most=_LINES_BESIDE_A_PROFILE if has_profile else None)
        exports = {
            (each.path.parent, _stem(each.path), id(each.format)): each.path for each in self._others if not each.folder
        }
        unsure: list[tuple[bool, Path]] = []
        for path in self._nearest(_DATA_SUFFIXES):
            if not (match := self._listing.match(path, detect)):
                self._unreadable.setdefault(path, self._listing.faults[path])
            # A side file is recognised only so that an error can say what it is.
            elif (is_side_file := ":refuse" in match.reader) or not match.is_sure:
                unsure.append((is_side_file, path))
            elif original := exports.get((path.parent, _stem(path), id(match.format))) or self._summary_of(path, match):
                self.other_forms[path] = original
            elif match.format.description in self._traces:
                self._traces[match.format.description].append(path)
            else:
                self._others.append(Profile([path], match.format))
        return [Profile([min(unsure)[1]])] if unsure else []

    def _add_json(self) -> None:
        for path in self._nearest(_JSON_SUFFIXES):
            if match := self._listing.match(path, match_json):
                (self.stored if match.format.is_own_output else self._others).append(Profile([path], match.format))

    def _nearest(self, suffixes: tuple[str, ...]) -> list[Path]:
        paths = [path for path in self._left if unpacked_name(path).lower().endswith(suffixes)]
        self.unchecked += len(paths[_MOST_LOOKED_INTO:])
        return paths[:_MOST_LOOKED_INTO]

    def _summary_of(self, path: Path, match: Match) -> Path | None:
        stems = self._trace_stems.items() if match.format.is_summary else ()
        return next(
            (trace for (home, stem), trace in stems if home == path.parent and path.name.startswith(stem)), None
        )


def _stem(path: Path) -> str:
    return Path(unpacked_name(path)).stem


def _profile_folder(file: Path, top: Path, signature: WholeFolder) -> Path:
    """Returns the folder of the profile that the file belongs to, which is `top` or lies below `top`."""
    for folder in file.relative_to(top).parents:
        if signature.parts and re.fullmatch(signature.parts, folder.name):
            return top / folder.parent
    return file.parent
