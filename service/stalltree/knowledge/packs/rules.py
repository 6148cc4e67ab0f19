"""Builds the branches, suggestions and notices of a pack."""

from collections.abc import Mapping
from typing import Any

from stalltree.knowledge.chips.chip import Chips
from stalltree.knowledge.language.clauses import clauses_of
from stalltree.knowledge.language.compiler import ExpressionError
from stalltree.knowledge.packs.document import Record, Text
from stalltree.knowledge.packs.layers import Layers
from stalltree.knowledge.packs.model import Branch, Cause, Fix, NoticeRule, SettingChange, Suggestion
from stalltree.knowledge.packs.names import Names

_DEFAULT_REPEATS = 8


class RuleBuilder:
    def __init__(self, layers: Layers, names: Names, chips: Chips, causes: Mapping[str, Cause]) -> None:
        self._names, self._chips, self._causes = names, chips, causes
        self._branch_ids = {*layers.section("branches"), *layers.disabled}

    def branch(self, id: str, fields: Record) -> Branch:
        names, repeats = self._names, "each" in fields
        if repeats and not {"value", "under"} <= fields.keys():
            names.faults.add(fields.at, "a branch with `each` needs `value` and `under`", id)
        shown, drawn = fields.get("show", ()), fields.get("map", {})
        return Branch(
            **self._rule(id, fields),
            label=names.template(fields.get("label") or Text.of("", fields.at), id, site=repeats),
            value=names.optional(fields, "value", id, site=repeats),
            unit=fields.text("unit"),
            show=names.among(shown, names.facts, "fact", id) if repeats else names.values(shown, id),
            each=names.optional(fields, "each", id, site=True),
            top=max(1, int(fields.get("top", _DEFAULT_REPEATS))),
            keep=fields.get("keep", False),
            map={key: names.expression(text, id, site=True) for key, text in drawn.items() if key != "legend"},
            legend={str(key): str(text) for key, text in drawn.get("legend", {}).items()},
        )

    def suggestion(self, id: str, fields: Record, fix: Fix | None) -> Suggestion:
        names = self._names
        cause = names.one_among(fields.get("cause"), self._causes, "cause", id)
        self._check_parts(id, fields)
        return Suggestion(
            **self._message_rule(id, fields),
            do=names.sentences(fields.get("do", ()), id),
            edit=tuple(names.edit(each, id) for each in fields.get("edit", ()) if "code" in each),
            cause=cause,
            title=str(fields.get("title", self._causes[cause].title if cause else "")),
            fix=fix,
            settings=tuple(
                self._setting(id, each) for each in fields.get("settings", ()) if {"name", "to"} <= each.keys()
            ),
            explained_by=frozenset(names.among(fields.get("explained_by", ()), self._causes, "cause", id)),
            tried_after=frozenset(names.among(fields.get("tried_after", ()), self._causes, "cause", id)),
            raises=frozenset(map(str, fields.get("raises", ()))),
            lowers=frozenset(map(str, fields.get("lowers", ()))),
            alone=fields.get("alone", False),
            caveat=fields.get("caveat", False),
            stake=names.optional(fields, "stake", id),
        )

    def notice(self, id: str, fields: Record) -> NoticeRule:
        unless = frozenset(map(str, fields.get("unless", ())))
        return NoticeRule(**self._message_rule(id, fields), code=fields.text("code"), unless=unless)

    def _check_parts(self, id: str, fields: Record) -> None:
        parts = [key for key in ("seen", "do", "edit") if key in fields]
        if "say" in fields and parts:
            self._names.faults.add(fields.at, f"give `seen` and `do`, or `say`, but not `say` with `{parts[0]}`", id)
        elif "say" not in fields and (missing := [f"`{key}`" for key in ("seen", "do") if not fields.get(key)]):
            meaning = "`seen` says what was seen, with its figure, and `do` says what to change"
            self._names.faults.add(fields.at, f"needs {' and '.join(missing)}: {meaning}", id)

    def _setting(self, id: str, fields: Record) -> SettingChange:
        names = self._names
        now, to = names.optional(fields, "now", id), names.expression(fields["to"], id)
        return SettingChange(fields.text("name"), now, to, names.conditions(fields, id))

    def _rule(self, id: str, fields: Record) -> dict[str, Any]:
        names = self._names
        when = names.conditions(fields, id)
        try:
            clauses = clauses_of(condition.expression for condition in when)
        except ExpressionError as error:
            names.faults.add(when[0].at, str(error), id)
            clauses = []
        under = names.among(fields.get("under", ()), self._branch_ids, "parent", id)
        sites = names.among(fields.get("sites", ()), names.facts, "fact", id)
        return {"id": id, "at": fields.at, "when": when, "clauses": clauses, "under": under, "sites": sites}

    def _message_rule(self, id: str, fields: Record) -> dict[str, Any]:
        names = self._names
        for case in fields.get("tests", ()):
            names.among(case.get("facts", ()), names.units, "fact", id)
            names.one_among(case.get("hardware"), self._chips, "hardware", id)
            for site in case.get("sites", ()):
                names.among(site, names.site_facts, "site fact", id)
        say = names.sentences(fields.get("say") or fields.get("seen", ()), id)
        return self._rule(id, fields) | {"say": say, "tests": fields.get("tests", [])}
