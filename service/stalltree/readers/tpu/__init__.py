"""Reads the TPU compiler's final bundles."""

from stalltree.readers.signatures import Format, TextLine, WholeFolder

KIND = "tpu.kernel"

_BUNDLE = r"(0|0x[0-9a-f]+)\s+(\w\w)?:\s+[> ]*\{"
_JOINED = r"==> .*(final_bundles|hlo-static-per-bundle|TLP-hlo)"

FORMATS = [
    Format(
        "TPU bundles",
        [
            TextLine(rf"^\W{{0,9}}({_BUNDLE}|control target key start|{_JOINED})", f"{__name__}.subjects:read"),
            WholeFolder(
                r"-\d+-final_bundles\.txt",
                f"{__name__}.subjects:read_folder",
                shown=("*-final_bundles.txt",),
                # A dump's file names start with one number. Those that `stalltree -o DUMP/` writes start with two.
                members=r"^(\d+-(?!\d+-)|module_\d+)[^/]*\.(txt|mlir|pb)(\.gz|\.zst)?$",
            ),
        ],
        rank=30,
        joins_a_trace=True,
    )
]
