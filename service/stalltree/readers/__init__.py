"""Turns a profiler's output into facts. Readers measure and count; they judge nothing.

Each folder here reads one family of inputs, and lists its formats as `FORMATS` in its `__init__.py`.
`declaration.py` says what a format can declare.
"""
