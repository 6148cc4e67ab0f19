"""Bounds the size of an input, so that a wrong or endless file ends in a message and not in exhausted memory."""

MAX_BYTES = 4 << 30
MAX_DECOMPRESSED_BYTES = 1 << 30
MAX_WHOLE_TEXT = 256 << 20  # For formats that cannot be read line by line.
MAX_LINE = 16 << 20
MAX_PREAMBLE_LINES = 200_000  # Of other output, before the first line of a known format.
