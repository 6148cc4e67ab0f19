"""Turns a profiler's output into facts. Readers measure and count; they judge nothing.

Each folder here reads one family of inputs, and lists its formats as `FORMATS` in its `__init__.py`.
`signatures.py` says what a format can declare.
"""

# The kind of a whole traced program. The trace reader makes such subjects, and `join.py` looks for them.
RUN_KIND = "program.run"
