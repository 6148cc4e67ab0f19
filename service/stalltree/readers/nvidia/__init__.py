"""Reads Nsight Compute's reports, in all their forms."""

from stalltree.readers.signatures import (
    BETWEEN_CELLS,
    FileInFolder,
    FirstBytes,
    Format,
    LogLine,
    Option,
    TextLine,
    cell_pattern,
)

KIND = "nvidia.kernel"
LOG_PREFIXES = ("==PROF==", "==WARNING==", "==ERROR==")
SOURCE_PAGE = Option("source", "--source is for an ncu report")

_KERNEL_COLUMN = cell_pattern("Process ID|(Kernel|Function|Demangled) Name")
_TABLE_HEADER = rf"^(?=.*{cell_pattern('ID|Invocations')}).*{_KERNEL_COLUMN}"
_ROW_OF_IDS = rf"^\W{{0,9}}ID{BETWEEN_CELLS}\d+\W*($|\d)"
_LAUNCH_TITLE = r", Context \d+, Stream \d+|[\d)], (Invocations \d+|\d+ invocations)\s*$"
_SOURCE_HEADER = rf"(#|Line No|Address){BETWEEN_CELLS}(Address{BETWEEN_CELLS})?Source"

FORMATS = [
    Format(
        "an ncu report",
        [
            FirstBytes(b"NVR\0", f"{__name__}.report:read"),
            TextLine(_TABLE_HEADER, f"{__name__}.tables:read"),
            TextLine(_ROW_OF_IDS, f"{__name__}.transposed:read"),
            TextLine(_LAUNCH_TITLE, f"{__name__}.text:read"),
            TextLine(rf"^\W{{0,9}}(File Path|{_SOURCE_HEADER}){BETWEEN_CELLS}", f"{__name__}.source_page:read"),
            LogLine(LOG_PREFIXES, f"{__name__}.text:read"),
            FileInFolder(r"\.ncu-rep", shown=("*.ncu-rep", "*.ncu-repz")),
        ],
        options=[SOURCE_PAGE],
        rank=10,
        joins_a_trace=True,
    )
]
