"""Describes the facts that a kind knows, and turns a profiler's counters into them."""
