"""Tells which library or language a GPU kernel comes from, by its name and the tables `origins.*`."""

from stalltree.kernel_names import is_mangled, stem, stem_matches
from stalltree.knowledge.counters.catalogue import Catalogue

ORIGIN = "code.origin"


def origin_of(name: str, catalogue: Catalogue, language: str) -> str:
    """Returns the library or language, or "" if unknown. `language` is the vendor's C++ dialect, such as CUDA."""
    if stem_matches(name, map(str, catalogue.tables["origins.offloaded"].values())):
        return language
    function = stem(name).lower()
    for table in ("origins.by_prefix", "origins.frameworks"):
        for prefix, origin in catalogue.tables[table].items():
            if function.startswith(prefix):
                return str(origin)
    return str(catalogue.lookup("origins.by_part", name) or (language if is_mangled(name) else ""))
