"""Parses the compiler's utilisation tables, and checks that a table is complete and belongs to its listing.

The `final` table has a row for each bundle. The `pre-delay` table has one for each cycle that the compiler modelled.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.tpu.listing import Listing
from stalltree.readers.tpu.machine import role_of

_HEADER = re.compile(r"\W*mxu\W.*\bvalu\b", re.IGNORECASE)
_ROW = re.compile(r'[0-9\s,;|"]+')
# These columns count ops, whatever their timing. The others show for how long a unit is held.
_COUNTING = {"valu": "valu", "salu": "scalar", "load": "load", "vload": "load", "store": "store", "vstore": "store"}


class UtilisationTable(NamedTuple):
    capacities: Mapping[str, int]
    rows: int
    ops: Counter[str]  # By role, over all rows.


def parse_table(lines: Iterable[str]) -> UtilisationTable:
    columns: list[str] = []
    capacities: dict[str, int] = {}
    rows: dict[str, int] = {}  # How often each line occurs. Few lines differ, and each is parsed once.
    for line in lines:
        if capacities and line in rows:
            rows[line] += 1
        elif _HEADER.match(line):
            columns, capacities = re.findall(r"[\w:]+", line.lower()), {}
        elif capacities:
            rows[line] = 1
        elif columns:
            capacities = _cells(line, columns)
    count, ops = 0, Counter[str]()
    for line, repeats in rows.items():
        if cells := _cells(line, columns):
            count += repeats
            ops.update({role: cells[column] * repeats for column, role in _COUNTING.items() if column in cells})
    return UtilisationTable(capacities, count, ops)


def _cells(line: str, columns: list[str]) -> dict[str, int]:
    """Returns a row's numbers by column, or nothing for any other line."""
    numbers = re.findall(r"[0-9]{1,9}", line) if _ROW.fullmatch(line) else []
    return dict(zip(columns, map(int, numbers), strict=True)) if len(numbers) == len(columns) else {}


def matches_listing(
    table: UtilisationTable, listing: Listing, final: UtilisationTable | None, catalogue: Catalogue
) -> bool:
    """Tells whether the table has the listing's ops, and no others.

    The final table gives the compiler's own counts. Without it the listing's ops are counted, and an unknown opcode
    may be in any column.
    """
    if table.rows < len(listing.bundles):
        return False
    if final and final.rows == len(listing.bundles) and final.ops == table.ops:
        return True
    roles: Counter[str] = Counter()
    for opcode, count in listing.opcodes.items():
        roles[role_of(opcode, catalogue)] += count
    roles["valu"] += roles["eup"]
    # Whether a `misc` op takes a load slot depends on the generation, which is not known yet.
    return any(
        all(0 <= counted - expected[role] <= roles["unknown"] for role, counted in table.ops.items())
        for expected in (roles, roles + Counter(load=roles["misc"]))
    )
