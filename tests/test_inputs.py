"""A request and its answer say what was read, and what the user asked to leave out."""

import json
import os

import pytest

import stalltree
import trace_writers as writers
from helpers import EXAMPLES, HERE, SAMPLES, TRANSPOSE, launches
from simulated import GEMM, MS, job, kineto, training
from stalltree.render.json_text import json_pieces

SMALL_REPORT = "ID,Kernel Name,gpu__time_duration.sum\n,,ns\n0,k,5000\n"


def test_a_request_holds_what_exclude_named_and_matched(write):
    report = write("a.csv", launches({"Kernel Name": "warm_up_fill"}, {"Kernel Name": "gemm"}))
    request = HERE.read(report, exclude=["warm", "absent"])
    assert request.excluded == ["0", "absent", "warm", "warm_up_fill"]
    assert HERE.read(write("facts.json", b"".join(json_pieces(request)))).excluded == request.excluded
    assert HERE.read(EXAMPLES / "ranks", exclude="rank 1").excluded == ["rank 1"]


@pytest.mark.parametrize(
    ("paths", "inputs"),
    [
        (["transpose.csv"], ["transpose.csv"]),
        (["training.json", "transpose.csv"], ["training.json", "transpose.csv"]),
        (["ranks"], ["rank 0", "rank 1", "rank 2", "rank 3"]),
        (["amd"], ["pmc_perf.csv", "sysinfo.csv"]),
    ],
)
def test_an_answer_names_the_files_that_were_read(paths, inputs):
    answer = stalltree.analyze(*(EXAMPLES / path for path in paths))
    assert answer.inputs == inputs
    assert answer.summary.inputs == (inputs if len(answer.diagnoses) > 1 else [])


def test_the_tables_beside_a_trace_are_inputs(write):
    files = writers.nsys_csv(training())
    paths = [write(name, content) for name, content in files.items()]
    assert stalltree.read(paths[0]).inputs == list(files)


@pytest.mark.parametrize("format", ["text", "md", "html"])
def test_each_view_names_the_inputs(format, cli):
    assert "Read transpose.csv." in cli("analyze", TRANSPOSE, "--format", format).out
    diff = cli("diff", TRANSPOSE, EXAMPLES / "transpose-padded.csv", "--format", format).out
    assert "Before: transpose.csv. After: transpose-padded.csv." in diff


def test_a_long_list_of_inputs_is_bounded_and_still_counted(write):
    answer = stalltree.analyze(*(write(f"{n}.csv", SMALL_REPORT) for n in range(210)))
    assert (len(answer.inputs), answer.inputs[-1]) == (200, "and 11 more")
    assert b"Read 0.csv, 1.csv, 2.csv, 3.csv and 206 more." in stalltree.export(answer, "text")


def facts_of(*paths):
    return b"".join(json_pieces(stalltree.read(*paths))).decode()


def test_a_damaged_rank_goes_by_its_rank(write):
    for program in job(lambda program: program.launch(GEMM, MS), lambda program: program.launch(GEMM, MS), ranks=2):
        text = kineto(program)
        path = write(f"secret/secret7.example_{program.rank}.pt.trace.json", text if program.rank else text[:-900])
    facts = facts_of(path.parent)
    assert "The trace of rank 0 is cut off" in facts
    assert "secret" not in facts


@pytest.mark.parametrize(
    ("name", "content", "shown"),
    [
        ("secret_1234.170000.pt.trace.json", kineto(training()), "*.pt.trace.json"),
        ("secret.xplane.pb", writers.xplane(training())["host.xplane.pb"], "*.xplane.pb"),
        ("on-secret.json", kineto(training(), host_name="secret.example"), "*.json"),
        (
            "report_secret.sqlite",
            writers.nsys_sqlite(training(), TARGET_INFO_SYSTEM_ENV=("name value", [("Hostname", "secret")]))[
                "report.sqlite"
            ],
            "*.sqlite",
        ),
    ],
    ids=["PyTorch", "XLA", "by the header", "nsys"],
)
def test_a_lone_trace_that_is_named_after_its_host(name, content, shown, write):
    paths = write(name, content), write("other.json", kineto(training(loader=MS)))
    assert stalltree.read(*paths).inputs == [shown, "other.json"]
    assert "secret" not in facts_of(*paths)


def test_a_readers_notice_and_the_label_file_name_no_folder(write):
    header = "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp"
    deep = "secret-" * 15
    first = write(f"{deep}/secret1/1_counter_collection.csv", f"{header},SQ_WAIT_ANY\n0,k,1,9,5\nx,k,1,9,5\n").parent
    second = write(f"{deep}/secret2/2_counter_collection.csv", f"{header},SQ_WAVES\n0,k,1,9,5\n").parent
    facts = facts_of(first, second, TRANSPOSE)
    assert "1 row of 1_counter_collection.csv, from line 3" in facts
    assert "the same kernels: " in facts
    assert "secret" not in facts


def test_files_of_one_name_in_two_folders_keep_labels_apart(write):
    request = stalltree.read(write("a/r.csv", SMALL_REPORT), write("b/r.csv", SMALL_REPORT))
    assert [subject.labels["file"] for subject in request.subjects] == ["r.csv", "r.csv#2"]


def test_a_name_that_is_not_utf_8(write, cli):
    path = write(os.fsdecode(b"caf\xe9.csv"), SMALL_REPORT.rstrip())
    result = cli("analyze", path, TRANSPOSE, "--exclude", os.fsdecode(b"\xe9"), "--format", "json")
    assert (result.status, json.loads(result.out)["inputs"]) == (0, ["caf\ufffd.csv", "transpose.csv"])


def test_a_rank_that_is_named_twice_is_read_once(tmp_path):
    ranks = sorted((EXAMPLES / "ranks").iterdir())
    (tmp_path / "latest.json").symlink_to(ranks[1])
    once = stalltree.read(EXAMPLES / "ranks")
    assert stalltree.read(*ranks, ranks[1], tmp_path / "latest.json") == once
    assert stalltree.read(ranks[1], EXAMPLES / "ranks") == once


@pytest.mark.parametrize("sample", SAMPLES)
def test_any_profile_that_is_named_twice_is_read_once(sample):
    assert stalltree.read(EXAMPLES / sample, EXAMPLES / "ranks" / ".." / sample) == stalltree.read(EXAMPLES / sample)


def test_a_file_that_is_named_beside_its_folder_is_read_once():
    assert HERE.read(EXAMPLES / "amd" / "pmc_perf.csv", EXAMPLES / "amd") == HERE.read(EXAMPLES / "amd")
