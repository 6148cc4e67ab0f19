"""Turns the bytes of a user's file into text."""

import codecs
import io
from collections.abc import Iterable, Iterator

_ENCODINGS = ["utf_8", "utf_8_sig", "cp1252", "latin_1", "utf_16", "utf_16_le", "utf_16_be"]


def decoded(chunks: Iterable[bytes]) -> Iterator[str]:
    """Yields the text piece by piece, with every line end as a newline. Bytes that are not text become U+FFFD."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    decoder = None
    for block in _blocks(chunks):
        # A file can be plain ASCII for gigabytes before its first accent. Most are to the end, and need no library.
        if decoder is None and (not block.isascii() or b"\0" in block):
            decoder = codecs.getincrementaldecoder(_encoding_of(block))(errors="replace")
        yield newlines.decode(decoder.decode(block) if decoder else block.decode())
    yield newlines.decode(decoder.decode(b"", final=True) if decoder else "", final=True)


def _encoding_of(block: bytes) -> str:
    import bytesense

    # Without the hint, a terminal's escape codes would rule out UTF-8.
    return bytesense.from_bytes(block, cp_isolation=_ENCODINGS, encoding_hint="utf_8").encoding or "utf_8_sig"


def _blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Cuts the chunks anew between characters, since half a character rules out its own encoding."""
    block = b""
    for chunk in chunks:
        # In all the encodings, a character ends after an aligned pair of bytes below 128.
        even_ends = range(len(block) // 2 * 2, 0, -2)
        end = next((end for end in even_ends if block[end - 2 : end].isascii()), len(block))
        if end:
            yield block[:end]
        block = block[end:] + chunk
    yield block
