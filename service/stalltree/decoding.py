"""Turns the bytes of a user's file into text. Every line end becomes a newline, and undecodable bytes become U+FFFD."""

import io
import math
import re

SAMPLE_BYTES = 1 << 20


def encoding_of(head: bytes) -> str:
    """Returns the encoding of a file, given its first `SAMPLE_BYTES`."""
    from charset_normalizer import from_bytes

    # Half a character would rule out the right encoding. In every candidate, two aligned ASCII bytes end a character.
    end = re.compile(rb"(?s)(..)*?[\0-\x7f]{2}").match(head, SAMPLE_BYTES - 4096)
    # The library scores text as prose, and would take some tables and logs for Chinese in UTF-16. So UTF-16 without a
    # BOM is a candidate only if the first character has a zero byte, and valid UTF-8 wins whatever its score.
    candidates = ["utf_16_le", "utf_16_be"] if 0 in head[:2] else ["utf_8", "utf_16", "cp1252"]
    matches = from_bytes(head[: end and end.end()], cp_isolation=candidates, threshold=math.inf)
    encoding = min((match.encoding for match in matches), key=lambda name: name == "cp1252", default="utf_8")
    return "utf_8_sig" if encoding == "utf_8" else encoding


def text_of(content: bytes, encoding: str = "") -> str:
    return io.TextIOWrapper(io.BytesIO(content), encoding or encoding_of(content[:SAMPLE_BYTES]), "replace").read()
