"""Chooses, among the inlined calls that an instruction comes from, the line that the user would change."""

from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import NamedTuple

from stalltree.readers.nvidia.sass.control_flow import callers_of
from stalltree.readers.nvidia.sass.decoded_kernel import DecodedKernel
from stalltree.readers.nvidia.sass.listing import Frame

# A function in another file with at most this many lines is a wrapper. The line to change is in its caller.
_WRAPPER_LINES = 2


class UserLine(NamedTuple):
    frame: Frame
    # A library line whose caller the binary does not record. `frame` is then a guess: the nearest earlier user line.
    stands_for: Frame | None = None


def user_lines(kernel: DecodedKernel) -> list[UserLine | None]:
    """Returns the line of each instruction, or None where it has none."""
    chains = [operation.instruction.frames for operation in kernel.operations]
    own_files, wrapped = _own_files(kernel), _wrapped_calls(chains)
    in_wrappers = kernel.opcodes.words("opcodes.wrapped")["roles"]
    latest = next((frame for chain in chains for frame in chain if frame.path in own_files), None)
    lines: list[UserLine | None] = []
    for operation, loop, chain in zip(kernel.operations, kernel.loops, chains, strict=True):
        if operation.role in in_wrappers:
            chain = _from_function_of(chains[loop.test_index] if loop else (), chain)
        if own := [frame for frame in chain if frame.path in own_files]:
            latest = _past_wrappers(own, wrapped)
            lines.append(UserLine(latest))
        else:
            lines.append(UserLine(latest, stands_for=chain[0]) if chain and latest else None)
    for caller, indices in _subroutines(kernel).items():
        # A subroutine that the compiler added, such as exact division, carries the kernel's last line throughout.
        if len({lines[index] for index in indices}) == 1:
            for index in indices:
                lines[index] = lines[caller]
    return lines


def _subroutines(kernel: DecodedKernel) -> dict[int, list[int]]:
    """Returns the indices of each subroutine's instructions, by the index of its most executed call."""
    indices: dict[int, list[int]] = defaultdict(list)
    for block, caller in callers_of(kernel.blocks).items():
        indices[caller.indices[-1]] += block.indices
    return indices


def _own_files(kernel: DecodedKernel) -> set[str]:
    """Returns the user's files. The file that defines the kernel is one, even if it is installed among libraries."""
    patterns = [pattern for builder in kernel.opcodes.words("sources.libraries").values() for pattern in builder]
    chains = [instruction.frames for instruction in kernel.listing.instructions]
    paths = {frame.path for chain in chains for frame in chain}
    own = {path for path in paths if not any(fnmatchcase(path.replace("\\", "/").lower(), each) for each in patterns)}
    # Without inlined calls, even the kernel's first instruction can stand at a library's line.
    if not own or any(len(chain) > 1 for chain in chains):
        own |= {frame.path for frame in kernel.listing.first_frames[-1:]}
    return own


def _wrapped_calls(chains: Sequence[Sequence[Frame]]) -> set[Frame]:
    """Returns the lines that call only a wrapper in another file."""
    called: dict[Frame, set[Frame]] = defaultdict(set)
    for chain in chains:
        for callee, caller in pairwise(chain):
            if callee.path != caller.path:
                called[caller].add(callee)
    return {caller for caller, callees in called.items() if len(callees) <= _WRAPPER_LINES}


def _past_wrappers(chain: Sequence[Frame], wrapped: set[Frame]) -> Frame:
    for callee, caller in pairwise(chain):
        if callee.path == caller.path or caller not in wrapped:
            return callee
    return chain[-1]


def _from_function_of(loop: Sequence[Frame], chain: Sequence[Frame]) -> Sequence[Frame]:
    """Returns the chain from the function that holds the loop outwards, or else only the kernel's own frame."""
    callers = loop[1:]
    return chain[-len(callers) - 1 :] if callers and chain[-len(callers) :] == callers else chain[-1:]
