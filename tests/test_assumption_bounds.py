"""An assumption outside its bounds is refused, however a pack gives it."""

import pytest

import stalltree

KIND = "subject: nvidia.kernel\n"
RANGE = "doc: x, source: x, low: 70, likely: 80, high: 100"


@pytest.mark.parametrize(
    ("pack", "message"),
    [
        ("set: {fix.achieved: 80}", r"a.yaml:1:\d+: fix.achieved: .* cannot be 80: write 0.8$"),
        (KIND + "set: {fix.overlap: 1.2}", "a fraction from 0 to 1, and cannot be 1.2$"),
        ("subject: program.run\nset: {loader.hidden: -0.5}", "cannot be -0.5$"),
        (KIND + "set: {address.length: -2}", "must be 0 or more"),
        ("subject: tpu.kernel\nset: {blocks.growth: 0}", "must be more than 0"),
        (KIND + f"assumptions: {{team.part: {{unit: fraction, {RANGE}}}}}", "write 0.8$"),
        (KIND + f"assumptions: {{fix.achieved: {{replace: true, {RANGE}}}}}", "write 0.8$"),
        (
            KIND + "assumptions: {team.x: {doc: x, source: x, unit: fraction, low: 0, likely: 1, high: 90}}",
            "write 0.9$",
        ),
        (KIND + "thresholds: {fix.achieved: {replace: true, value: 80}}", "write 0.8$"),
        (KIND + "thresholds: {fix.achieved: {replace: true, value: -1}}", "cannot be -1$"),
        (KIND + "derive: {fix.achieved: {replace: true, value: 80}}", "write 0.8$"),
        (KIND + "set: {reachable: 85}", "write 0.85"),
        (KIND + "set: {reachable: 1.51}", "write 0.0151"),
        (KIND + "set: {fix.overlap: 1.01}", "cannot be 1.01$"),
        (KIND + "set: {fix.overlap: 101}", "cannot be 101$"),
        (KIND + "notices: [{id: team.x, code: x, say: x, when: dram.busy > 1.51}]", "write 0.0151$"),
    ],
)
def test_refused(pack, message, write):
    with pytest.raises(stalltree.InputError, match=message):
        stalltree.Local(rules=[write("pack/a.yaml", pack).parent])


def test_a_value_at_its_bound_is_taken(write):
    pack = "set: {reachable: 1.5, fix.overlap: 1}\nnotices: [{id: team.x, code: x, say: x, when: dram.busy > 1.5}]"
    stalltree.Local(rules=[write("pack/a.yaml", KIND + pack).parent])


def test_a_value_within_its_bounds_may_leave_the_usual_range(write):
    here = stalltree.Local(rules=[write("pack/a.yaml", "set: {fix.achieved: 0.1, atomics.weight: 80}").parent])
    kind = next(kind for kind in here.list_knowledge().kinds if kind.name == "nvidia.kernel")
    values = {fact.name: fact.formula for fact in kind.facts}
    assert (values["fix.achieved"], values["atomics.weight"]) == ("0.1", "80")
