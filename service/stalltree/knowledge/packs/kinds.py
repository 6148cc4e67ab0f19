"""Builds the declaration of a subject kind."""

from stalltree.knowledge.counters.catalogue import DURATION
from stalltree.knowledge.language.expression import Expression, parse
from stalltree.knowledge.packs.document import Record
from stalltree.knowledge.packs.model import Compare, Kind, Limits, Regions, Unit
from stalltree.knowledge.packs.names import Names


def build_kind(name: str, fields: Record, names: Names) -> Kind:
    families = {chip.family for chip in names.chips.values()}
    names.among(fields.get("hardware", ()), families, "hardware family", name)
    names.one_among(fields.get("default_hardware"), names.chips, "hardware", name)
    time = names.optional(fields, "time", name) or parse("total_ns")
    regions = fields.get("regions", Record())
    return Kind(
        name=name,
        doc=fields.text("doc"),
        is_run=fields.get("run", False),
        under=names.optional(fields, "under", name),
        time=time,
        time_is=names.sentences(fields.get("time_is", ()), name),
        rest=fields.text("rest") or "The rest of the time",
        collect=" ".join(fields.text("collect").split()),
        verdict=names.sentences(fields.get("verdict", ()), name),
        summary=names.sentences(fields.get("summary", ()), name),
        lanes=names.sentences(fields.get("lanes", ()), name, site=True),
        compare=tuple(_compare(name, each, names) for each in fields.get("compare", ())),
        size=names.optional(fields, "size", name),
        blind_spots=names.values(fields.get("blind_spots", ()), name),
        must_match=names.values(fields.get("must_match", ()), name),
        roofline={str(key): names.expression(text, name) for key, text in fields.get("roofline", {}).items()},
        limits=_limits(name, fields, names, time),
        sites=names.among(fields.get("sites", ()), names.facts, "fact", name),
        regions=Regions(
            names.one_among(regions.get("reach"), names.facts, "fact", name),
            names.sentences(regions.get("say", ()), name, site=True),
        ),
    )


def _compare(kind: str, fields: Record, names: Names) -> Compare:
    count, time = (names.optional(fields, key, kind) for key in ("count", "time"))
    alike, parts = (names.values(fields.get(key, ()), kind) for key in ("alike", "parts"))
    return Compare(fields.text("per"), count, time, alike, parts)


def _limits(kind: str, fields: Record, names: Names, time: Expression) -> Limits:
    gains = fields.get("gains", Record())
    units = [
        Unit(str(name), load, names.optional(unit, "reach", kind) or parse("reachable"))
        for name, unit in fields.get("units", {}).items()
        if "load" in unit
        for load in names.values([unit["load"]], kind)
    ]
    proportional_waits = names.values(gains.get("proportional_waits", ()), kind)
    return Limits(
        units=tuple(units),
        waits=(*proportional_waits, *names.values(gains.get("waits", ()), kind)),
        proportional_waits=proportional_waits,
        floor=names.optional(gains, "floor", kind) or parse("0"),
        when=names.conditions(gains, kind),
        elapsed=names.values(gains["elapsed"], kind) if "elapsed" in gains else (DURATION,),
        rates=names.values(gains.get("rates", ()), kind),
        time=names.optional(gains, "time", kind) or time,
    )
