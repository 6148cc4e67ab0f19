"""Reads the TPU compiler's final bundles."""

from stalltree.readers.signatures import Format, TextLine, WholeFolder

KIND = "tpu.kernel"

_BUNDLE = r"(0|0x[0-9a-f]+)\s+(\w\w)?:\s+[> ]*\{"
_JOINED = r"==> .*(final_bundles|hlo-static-per-bundle|TLP-hlo)"

FORMATS = [
    Format(
        "TPU bundles",
        [
            TextLine(rf"^\W{{0,9}}({_BUNDLE}|control target key start|{_JOINED})", f"{__name__}.dump:read"),
            WholeFolder(
                r"-\d+-final_bundles\.txt",
                f"{__name__}.dump:read_folder",
                shown=("*-final_bundles.txt",),
                # The files of `-o DUMP/` start with two numbers, and a dump's files with one.
                members=r"^(\d+-(?!\d+-)|module_\d+)[^/]*\.(txt|mlir|pb)(\.gz|\.zst)?$",
            ),
        ],
        rank=30,
        joins_a_trace=True,
    )
]
