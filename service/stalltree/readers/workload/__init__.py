"""Reads workloads that are known only by their shapes: MLIR and lists of cases."""

from stalltree.readers.signatures import FirstBytes, Format, JsonRecords, Option, TextLine

KIND = "workload.op"
ASSUME = Option("assume", "--head-dim, --kv-heads and --dtype are for a list of cases")

_MLIR = (
    r'^[\s/]{0,40}("?(func|util)\.func\b|"builtin\.module"|module\b[^{]{0,200}\{'
    r'|%[\w.:]+\s*=\s*"?[a-z]\w*\.|[!#]\w+\s*=\s*!?[a-z]\w*[<.])'
)
_CASE_KEYS = ("heads", "rows", "total", "count")
_FIRST_CASE = "".join(rf'(?=.{{0,999}}"{key}"\s*:\s*"?\d)' for key in _CASE_KEYS)

FORMATS = [
    Format(
        "MLIR",
        [
            TextLine(_MLIR, f"{__name__}.mlir.subjects:read"),
            FirstBytes(b"ML\xefR", f"{__name__}.mlir.subjects:refuse_bytecode"),
        ],
        rank=50,
    ),
    Format(
        "cases",
        [
            JsonRecords(
                ("heads", "rows"),
                f"{__name__}.cases:read",
                shown=f"cases with {', '.join(_CASE_KEYS)}",
                in_folder=_FIRST_CASE,
            )
        ],
        options=[ASSUME],
        rank=60,
    ),
]
