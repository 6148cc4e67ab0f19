"""Tells from a GPU kernel's name who wrote it, and so what its user can change, by the tables `origins.*`."""

import re

from stalltree.kernel_names import is_mangled, stem
from stalltree.knowledge.counters.catalogue import Catalogue

ORIGIN = "code.origin"


def origin_of(name: str, catalogue: Catalogue, language: str) -> str:
    """Returns the library or language that a name shows, or nothing. `language` is the vendor's own C++."""
    function = stem(name).lower()
    if any(re.search(str(pattern), function) for pattern in catalogue.tables["origins.offloaded"].values()):
        return language
    for table in ("origins.by_prefix", "origins.frameworks"):
        for prefix, origin in catalogue.tables[table].items():
            if function.startswith(prefix):
                return str(origin)
    return str(catalogue.lookup("origins.by_part", name) or (language if is_mangled(name) else ""))
