"""What the tests of traces share: the built-in vocabulary, and packs that set thresholds."""

from functools import cache

import stalltree
from stalltree.knowledge.library import Library
from stalltree.knowledge.snapshot import snapshot
from stalltree.readers.program.vocabulary import Vocabulary


@cache
def vocabulary():
    catalogue = Library(snapshot()).catalogue("program.run")
    return Vocabulary(catalogue.tables, catalogue.thresholds)


def with_thresholds(write, settings):
    """Returns a `Local` with a pack that sets these thresholds."""
    return stalltree.Local(rules=[write("pack/mine.yaml", f"set: {settings}\n").parent])
