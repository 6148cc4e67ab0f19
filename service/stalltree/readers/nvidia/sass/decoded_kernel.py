"""Decodes a kernel's listing into operations, basic blocks, loops and dependences."""

from collections import defaultdict
from functools import cached_property

from stalltree.readers.nvidia.sass.control_flow import blocks_of
from stalltree.readers.nvidia.sass.dependences import Dependences, dependences_of, mask_of_roles
from stalltree.readers.nvidia.sass.listing import Listing
from stalltree.readers.nvidia.sass.loops import Loop, innermost_loops
from stalltree.readers.nvidia.sass.opcodes import Opcodes
from stalltree.readers.nvidia.sass.operations import decode

# The masks of dependences take memory by the square of the instruction count: nearly a gigabyte at this limit.
MAX_TRACED = 40_000


class DecodedKernel:
    """`operations`, `loops` and `dependences` have the same indices as the listing's instructions."""

    def __init__(self, listing: Listing, opcodes: Opcodes) -> None:
        self.listing, self.opcodes = listing, opcodes
        self.operations = [decode(instruction, opcodes) for instruction in listing.instructions]
        has_run = any(operation.executed for operation in self.operations)
        self.is_traced = listing.is_readable and has_run and len(self.operations) <= MAX_TRACED
        self.blocks = blocks_of(self.operations) if self.is_traced else []
        self.loops = innermost_loops(self.operations, self.blocks)

    @cached_property
    def dependences(self) -> list[Dependences]:
        if not self.is_traced:
            return [Dependences()] * len(self.operations)
        slow = {role for roles in self.opcodes.words("blame.results").values() for role in roles}
        syncs = [mask_of_roles(self.operations, roles) for roles in self.opcodes.words("blame.syncs").values()]
        return dependences_of(self.operations, self.blocks, mask_of_roles(self.operations, slow), syncs)

    @cached_property
    def roles_in(self) -> dict[Loop | None, set[str]]:
        """Returns the roles that ran in each loop, inner loops included. The key None is the code outside loops."""
        roles: dict[Loop | None, set[str]] = defaultdict(set)
        for operation, loop in zip(self.operations, self.loops, strict=True):
            if operation.executed:
                for holder in loop.with_parents() if loop else [None]:
                    roles[holder].add(operation.role)
        return dict(roles)

    @cached_property
    def roles(self) -> set[str]:
        return set().union(*self.roles_in.values())
