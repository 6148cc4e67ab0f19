"""Unpacks gzip and Zstandard, whatever the file is called. Nsight Compute's .ncu-repz is a report in Zstandard.

`xopen` does not fit. It trusts a file's suffix over its content, misses Zstandard that starts with a skippable frame,
and drops the last block before a break, which a cut-off trace needs.
"""

import re
import sys
from io import BufferedIOBase, BufferedReader

# A frame of data, or the skippable frame that pzstd starts a file with (RFC 8878, 3.1).
_ZSTANDARD = rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"


def unpacked(file: BufferedReader) -> BufferedIOBase:
    """Returns the file itself if it is not compressed."""
    start = file.peek(4)
    if start.startswith(b"\x1f\x8b"):
        import gzip

        return gzip.open(file)
    if re.match(_ZSTANDARD, start):
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        window = zstd.DecompressionParameter.window_log_max  # By default, what `zstd --long=28` writes is refused.
        return zstd.open(file, options={window: window.bounds()[1]})
    return file
