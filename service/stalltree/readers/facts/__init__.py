"""Reads the facts that `stalltree facts` prints."""

from stalltree.readers.signatures import Format, JsonObject

_START = r'(?=.*"subjects"\s*:\s*\[\s*\{).*"kind"\s*:\s*"\w+\.\w'

FORMATS = [
    Format(
        "facts",
        [
            JsonObject("subjects", f"{__name__}.request:read", shown="`subjects`", rank=0, in_folder=_START),
            JsonObject("diagnoses", f"{__name__}.request:refuse_answer", rank=0),
        ],
        rank=70,
        is_own_output=True,
    )
]
