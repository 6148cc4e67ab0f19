"""Reads the facts that `stalltree facts` prints."""

from stalltree.readers.declaration import Format, JsonObject

FORMATS = [
    Format(
        "facts",
        [
            JsonObject("subjects", f"{__name__}.request:read", shown="`subjects`", rank=0),
            JsonObject("diagnoses", f"{__name__}.request:refuse_answer", rank=0),
        ],
        rank=70,
    )
]
