"""The facts that a kind knows, and how a profiler's counters become them."""
