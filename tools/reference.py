"""Writes the rule and fact reference, and the JSON Schema of rule files, into a docs folder."""

import json
import sys
from pathlib import Path

import stalltree
from stalltree.knowledge.packs.schema import RULE_FILE


def cell(text, code=False):
    text = " ".join(text.split()).replace("|", "\\|")
    return f"`{text}`" if code and text else text.replace("<", "\\<").replace("_", "\\_")


def table(title, columns, rows):
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return ["", f"## {title}", "", f"| {' | '.join(columns)} |", "|---" * len(columns) + "|", *lines] if lines else []


def conditions(rule):
    lines = [cell(text, True) for text in rule.when]
    if rule.explained_by:
        lines.append(f"Unless explained by {cell(', '.join(rule.explained_by), True)}")
    return "<br>".join(lines)


def changes(rule):
    lines = [cell(change, True) for change in rule.formula.split("; ")]
    lines += [f"Sets {cell(setting.name, True)} to {cell(setting.to, True)}" for setting in rule.settings]
    if rule.tried_after:
        lines.append(f"Tried after {cell(', '.join(rule.tried_after), True)}")
    return "<br>".join(lines)


def assumed(assumption):
    return *(f"{value:g}" for value in (assumption.low, assumption.likely, assumption.high)), cell(assumption.source)


def page(kind):
    def rules(role):
        found = [rule for rule in kind.rules if rule.role == role]
        return [(r, cell(r.id, True), conditions(r)) for r in found]

    def facts(*roles):
        return [(f, cell(f.name, True), f.unit, cell(f.doc)) for f in kind.facts if f.role in roles]

    return [
        f"# {kind.name}",
        "",
        f"{kind.doc} `make generate` writes this page from the rules.",
        *table(
            "Suggestions",
            ("Id", "Cause", "Title", "When", "After the fix"),
            [(id, cell(r.cause, True), cell(r.title), when, changes(r)) for r, id, when in rules("suggestion")],
        ),
        *table(
            "Units and waits",
            ("Unit", "Value"),
            [(cell(unit.name), cell(unit.load, True)) for unit in kind.units]
            + [("A wait", cell(wait, True)) for wait in kind.waits],
        ),
        *table(
            "Assumptions",
            ("Name", "Unit", "Meaning", "Low", "Likely", "High", "Source"),
            [(*row, *assumed(f.assumption)) for f, *row in facts("assumption")],
        ),
        *table("Notices", ("Id", "Code", "When"), [(id, cell(r.cause, True), when) for r, id, when in rules("notice")]),
        *table(
            "Branches",
            ("Id", "Label", "Value"),
            [(id, cell(r.title), cell(r.formula, True)) for r, id, _ in rules("branch")],
        ),
        *table(
            "Thresholds", ("Name", "Unit", "Meaning", "Value"), [(*row, f.formula) for f, *row in facts("threshold")]
        ),
        *table(
            "Facts",
            ("Name", "Unit", "Meaning", "First counter"),
            [(*row, cell("".join(f.counters[:1]), True)) for f, *row in facts("metric", "label")],
        ),
        *table(
            "Derived values",
            ("Name", "Unit", "Meaning", "Value"),
            [(*row, cell(f.formula, True)) for f, *row in facts("derived")],
        ),
    ]


def main(docs):
    (docs / "reference").mkdir(parents=True, exist_ok=True)
    for kind in stalltree.Local().list_knowledge().kinds:
        (docs / "reference" / f"{kind.name}.md").write_text("\n".join(page(kind)) + "\n")
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Stalltree rule file",
        **RULE_FILE.schema(),
    }
    (docs / "reference" / "rules.schema.json").write_text(json.dumps(schema, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
