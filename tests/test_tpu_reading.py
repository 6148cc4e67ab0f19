"""What the TPU reader makes of a dump: its chip, its geometry, its operands and what it lacks."""

import shutil

import pytest

import stalltree
from helpers import EXAMPLES, FIXTURES, HERE, ROOT, analyze, first, said

V5E = next((EXAMPLES / "tpu").glob("*-fusion.5-*-final_bundles.txt"))
V6E = FIXTURES / "tpu/v6e-matmul_narrow"


def assumptions(answer):
    return [notice.message for notice in answer.notices if notice.code == "assumed"]


def test_the_reader_names_the_chip_and_its_assumption_is_said_once():
    subject, diagnosis = HERE.read(V5E).subjects[0], first(V5E)
    assert subject.hardware == diagnosis.hardware == "tpu_v5e"
    said = ["Assumed TPU v5e. A v5p dump looks the same. Choose with --hardware."]
    assert assumptions(subject) == assumptions(diagnosis) == said


def test_a_named_chip_is_not_assumed():
    diagnosis = first(V5E, hardware="v5p")
    assert HERE.read(V5E, hardware="v5p").subjects[0].hardware == diagnosis.hardware == "tpu_v5p"
    assert assumptions(diagnosis) == []


@pytest.mark.parametrize("name", ["mine", "tpu_v4"])
def test_own_figures_lie_over_the_chip_that_was_found_whatever_their_file_is_called(name, write):
    figures = write(f"{name}.ini", "[figures]\nclock = 1e9\n")
    assert HERE.read(V6E, hardware=figures).subjects[0].hardware == "tpu_v6e"
    assert first(V6E, hardware=figures).hardware == name


def test_geometry_comes_from_the_hardware_file(write):
    def facts(figures):
        alone = write("listing", V5E.read_text())
        return HERE.read(alone, hardware=write("mine.ini", f"[figures]\n{figures}\n")).subjects[0].metrics

    usual = facts("sublanes = 8\nlanes = 128")
    assert facts("sublanes = 16")["mxu.flops"] == 2 * usual["mxu.flops"]
    assert facts("lanes = 32")["cycles"] != usual["cycles"]


def test_a_hardware_file_without_geometry_gets_the_usual_one(write):
    lines = (ROOT / "hwconfigs/tpu_v5e.ini").read_text().splitlines()
    own = "\n".join(line for line in lines if not line.startswith(("sublanes", "lanes", "guess")))
    here, alone = stalltree.Local(hwconfigs=[write("chips/mine.ini", own).parent]), write("a", V5E.read_text())
    subject = here.read(alone, hardware="mine").subjects[0]
    assert (subject.hardware, dict(subject.metrics)) == ("mine", dict(HERE.read(alone).subjects[0].metrics))


def test_a_kernel_that_is_called_but_has_no_listing_is_named(tmp_path):
    dump = shutil.copytree(EXAMPLES / "tpu", tmp_path / "dump")
    assert said(analyze(dump), "skipped") == ""
    (dump / V5E.name).unlink()
    assert said(analyze(dump), "skipped").endswith("no listing: fusion.5.")


def test_the_widths_of_operands():
    facts = HERE.read(V6E).subjects[0].metrics
    assert (facts["operand.narrowest"], facts["operand.widest"]) == (10, 40)
