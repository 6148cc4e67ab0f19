"""Chooses the matcher: durable-rules wherever it can be imported."""

from stalltree.engine.conditions import PlainMatcher

try:
    from stalltree.engine.durable import DurableMatcher as Matcher
except ImportError:
    Matcher = PlainMatcher  # type: ignore[assignment,misc]

__all__ = ["Matcher"]
