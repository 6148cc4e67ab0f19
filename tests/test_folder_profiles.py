"""Each profile in a folder is used, or the folder is refused."""

import shutil

import pytest

import amd_writers as amd
import trace_writers as writers
from helpers import EXAMPLES, HERE, TRANSPOSE, launches, said
from simulated import GEMM, MS, US, Program, job, kineto, training
from simulated import TRANSPOSE as TRANSPOSE_KERNEL
from stalltree import InputError

TRACE = (EXAMPLES / "training.json").read_text()
CASE = '{"heads": 8, "rows": 1, "total": 64, "count": 16}'
OTHER_FORM = "Not read, but taken by name for another form of the same profile: "
SUMS = "Time (%),Total Time (ns),Instances,StdDev (ns),Name\n100,50,5,0,k\n"


@pytest.mark.parametrize(
    ("sample", "place"),
    [
        ("tenstorrent-ops.csv", "old/may/ops_perf_results_1.csv"),
        ("tenstorrent-ops.csv", "mine.csv"),
        ("amd/pmc_perf.csv", "pmc_perf.csv"),
        ("amd", "amd"),
        ("tpu/with-lines", "dump"),
        ("attention.mlir", "model.mlir"),
    ],
)
def test_a_trace_and_an_unrelated_profile_are_refused_by_name(sample, place, write):
    folder = write("run/trace.json", TRACE).parent
    if (EXAMPLES / sample).is_dir():
        shutil.copytree(EXAMPLES / sample, folder / place)
    else:
        write(f"run/{place}", (EXAMPLES / sample).read_bytes())
    with pytest.raises(InputError, match=rf"holds several profiles; name one of trace.json, {place}"):
        HERE.read(folder)


def test_a_deeper_trace_is_not_hidden(write):
    write("run/old/trace.json", TRACE)
    with pytest.raises(InputError, match=r"name one of old/trace.json, trace.json"):
        HERE.read(write("run/trace.json", TRACE).parent)


@pytest.mark.parametrize("place", ["counters.csv", "ncu/counters.txt"])
def test_a_trace_and_its_report_are_joined(place, write):
    trace, report = write("run/trace.json", TRACE), write(f"run/{place}", TRANSPOSE.read_bytes())
    request = HERE.read(trace.parent)
    assert request == HERE.read(trace, report)
    assert [subject.count for subject in request.subjects if subject.kind == "nvidia.kernel"] == [16]


def test_two_reports_of_one_kernel_beside_a_trace_are_refused(write):
    for name in ("before.csv", "after.csv"):
        write(name, TRANSPOSE.read_bytes())
    with pytest.raises(InputError, match=r"trace.json, after.csv, before.csv. Two reports describe the same launches"):
        HERE.read(write("trace.json", TRACE).parent)


def test_by_products_and_other_programs_files_are_no_profiles(write):
    trace = write("run/report.sqlite", writers.nsys_sqlite(training())["report.sqlite"])
    write("run/report_cuda_gpu_kern_sum.csv", SUMS)
    write("run/mlflow.db", writers.database({"runs": ("id", [])}))
    write("run/train.log", "==PROF== Connected to process 1\nloss 0.5\n")
    write("run/config.json", '{"lr": 1}')
    write("run/answer.json", "")
    write("run/.checkpoints/trace.json", TRACE)
    request = HERE.read(trace.parent)
    assert request.subjects == HERE.read(trace).subjects
    assert [notice.message for notice in request.notices] == [f"{OTHER_FORM}report_cuda_gpu_kern_sum.csv."]


def test_a_like_folder_within_one_that_is_read_whole_is_noted():
    assert said(HERE.read(EXAMPLES / "tpu"), "not_read") == "Not read: a subfolder, which holds another profile."


def test_an_empty_trace_beside_a_report_is_noted(write):
    write("trace.json", "")
    request = HERE.read(write("a.csv", TRANSPOSE.read_bytes()).parent)
    assert said(request, "not_read") == "Not read: trace.json, which is empty."


def test_an_export_that_is_passed_over_is_named_unless_it_is_read_too(write):
    ops = (EXAMPLES / "tenstorrent-ops.csv").read_bytes()
    table, export = write("ops_perf_results_1.csv", ops), write("ops_perf_results_1.txt", ops)
    assert said(HERE.read(table.parent), "not_read") == f"{OTHER_FORM}ops_perf_results_1.txt."
    assert said(HERE.read(table.parent, export), "not_read") == ""


def test_other_forms_of_ranks_are_named_without_their_hosts(write, tmp_path):
    for program, host in zip(ranks(), ("alpha", "beta"), strict=True):
        write(f"{host}.trace.json", kineto(program))
        write(f"{host}.json", kineto(program))
        write(f"{host}_cuda_gpu_kern_sum.csv", SUMS)
    assert said(HERE.read(tmp_path), "not_read") == f"{OTHER_FORM}*.json, *_sum.csv."


@pytest.mark.parametrize(("name", "content"), [("a.jsonl", f"{CASE}\n{CASE}\n"), ("a.json", f"[{CASE}]")])
def test_a_case_list_is_a_profile(name, content, write, tmp_path):
    write("config.json", '{"heads": 8, "subjects": [{"name": "maths"}]}')
    assert HERE.read(write(name, content)) == HERE.read(tmp_path)
    write("report.csv", TRANSPOSE.read_bytes())
    with pytest.raises(InputError, match=f"several profiles; name one of report.csv, {name}$"):
        HERE.read(tmp_path)


@pytest.mark.parametrize("sample", ["transpose.csv", "training.json", "sparse-cases.jsonl", "tenstorrent-ops.csv"])
def test_stored_facts_are_named_beside_a_profile_and_read_alone(sample, cli, write, tmp_path):
    profile = write(sample, (EXAMPLES / sample).read_bytes())
    subjects = HERE.read(profile).subjects
    for command, name in [("analyze", f"a.{suffix}") for suffix in ("json", "md", "html")] + [("facts", "f.json")] * 2:
        assert cli(command, tmp_path, "-o", tmp_path / name).status == 0
    assert said(HERE.read(tmp_path), "not_read") == "Not read: f.json, which holds stored facts."
    profile.unlink()
    assert HERE.read(tmp_path).subjects == subjects
    assert "is an input" in cli("facts", tmp_path, "-o", tmp_path / "f.json").err


def test_the_refusal_of_one_file_names_the_folders_other_profile(write, tmp_path):
    write("results.json", '{"traceEvents": [{}, {"ph": "X", "pid": 2, "tid": 1, "name": "a", "ts": 1, "dur": 1}]}')
    write("mine.csv", "Index,KernelName,Wavefronts\n0,add,64\n")
    with pytest.raises(InputError, match=r"results\.json: .*\. Try another file of the folder: mine\.csv$"):
        HERE.read(tmp_path)


# Ranks


def ranks(time=3 * MS, count=2):
    return job(lambda program: program.launch(GEMM, time), lambda program: program.launch(GEMM, time), ranks=count)


@pytest.mark.parametrize("content", [b"", b"\0" * 99, b'{"schemaVersion": 1, ', b"\x1f\x8b\x08"])
@pytest.mark.parametrize("name", ["rank{}.json", "rank{}/trace.json"])
def test_an_unreadable_rank_is_lost_time(name, content, write, tmp_path):
    write(name.format(0), kineto(ranks()[0]))
    write(name.format(1), content)
    (notice,) = HERE.read(tmp_path).notices
    assert (notice.code, notice.loses_time, "The file of rank 1 " in notice.message) == ("corrupt", True, True)
    request = HERE.read(tmp_path, exclude="rank 1")
    assert (list(request.notices), request.excluded) == ([], ["rank 1"])


def test_the_other_ranks_tell_which_one_a_hosts_empty_file_is(write, tmp_path):
    for program, host in zip(ranks(count=4), "abcd", strict=True):
        write(f"{host}_7.17.pt.trace.json", "" if program.rank == 2 else kineto(program))
    assert said(HERE.read(tmp_path), "corrupt") == "The file of rank 2 is empty, so rank 2 is missing from these times."


def test_a_broken_link_to_a_rank_is_lost_time(write, tmp_path):
    write("rank0.json", kineto(ranks()[0]))
    (tmp_path / "rank1.json").symlink_to("gone")
    assert "The file of rank 1 cannot be opened" in said(HERE.read(tmp_path), "corrupt")


def test_a_rank_that_is_left_from_another_run_is_refused(folder):
    programs = ranks(6 * MS, count=3)
    programs[1] = ranks(2 * MS)[1]
    path = folder(programs)
    with pytest.raises(InputError, match=r"different runs: a step takes 3\.\d+ ms on rank 1 and 7\.\d+ ms on rank"):
        HERE.read(path)
    assert HERE.read(path, exclude="rank 1").subjects[0].metrics["ranks"] == 2


def test_two_files_of_one_rank_among_the_named_ranks_are_refused(trace):
    first, second = ranks()
    with pytest.raises(InputError, match=r"b\.json and .*c\.json are both rank 1"):
        HERE.read(trace(first, "a.json"), trace(second, "b.json"), trace(second, "c.json"))


def test_ranks_stay_one_job_beside_another_trace(trace):
    paths = [trace(program, f"{n}.json") for n, program in enumerate([*ranks(), training()])]
    assert [s.id for s in HERE.read(*paths).subjects if s.kind == "program.run"] == ["1:run", "3:run"]


# Chips


def on(chip, write, name=TRANSPOSE_KERNEL):
    program = Program().steps(4, lambda program, number: program.launch(name, 1400 * US, blocks=65536))
    text = kineto(program, deviceProperties=[{"id": 0, "name": chip, "totalGlobalMem": 1}])
    return write("trace.json", text.replace("cudaL", "hipL") if chip.startswith("AMD") else text)


@pytest.mark.parametrize(
    ("traced", "reported"),
    [
        ("AMD Instinct MI300X", "NVIDIA RTX A4500"),
        ("NVIDIA H100 80GB HBM3", "NVIDIA RTX A4500"),
        ("NVIDIA H100 80GB HBM3", "NVIDIA H100 PCIe"),
        ("NVIDIA GeForce RTX 3080 Ti", "NVIDIA GeForce RTX 3080"),
    ],
)
def test_counters_of_another_chip_are_refused(traced, reported, write):
    paths = on(traced, write), write("a.csv", launches({"device__attribute_display_name": reported}))
    for given in (paths, [paths[0].parent]):
        with pytest.raises(InputError, match=f"the trace ran on {traced}, and the counters are of {reported}"):
            HERE.read(*given)


def test_a_report_without_its_chips_name_is_told_by_its_architecture(write):
    report = write("a.csv", launches({"device__attribute_display_name": ""}))
    with pytest.raises(InputError, match="ran on NVIDIA H100 PCIe, and the counters are of NVIDIA Ampere"):
        HERE.read(on("NVIDIA H100 PCIe", write), report)


@pytest.mark.parametrize("chip", ["NVIDIA H100 80GB HBM3", "AMD Instinct MI210", "AMD Instinct MI300A"])
def test_amd_counters_of_another_chip_are_refused(chip, write):
    with pytest.raises(InputError, match=f"the trace ran on {chip}, and the counters are of AMD Instinct MI3"):
        HERE.read(on(chip, write, "gemm_fp8"), EXAMPLES / "amd")


def test_a_trace_that_numbers_its_device_otherwise_than_its_description(write):
    trace = on("AMD Instinct MI210", write, "gemm_fp8")
    trace.write_text(trace.read_text().replace('"device": 0', '"device": 2'))
    with pytest.raises(InputError, match="the trace ran on AMD Instinct MI210"):
        HERE.read(trace, EXAMPLES / "amd")


def test_a_tpu_dump_is_not_joined_to_a_gpus_trace(write):
    with pytest.raises(InputError, match="the trace ran on NVIDIA T4, and the counters are of TPU v"):
        HERE.read(on("NVIDIA T4", write, "fusion.5"), EXAMPLES / "tpu")


def test_of_a_report_on_two_chips_only_the_traces_chip_is_joined(write):
    chips = ({"device__attribute_display_name": name} for name in ("NVIDIA RTX A4500", "A100-SXM4-40GB"))
    first, second = chips
    report = write("a.csv", launches(first, second | {"launch__grid_size": 8}))
    request = HERE.read(on("NVIDIA A100-SXM4-40GB", write), report)
    assert [subject.id for subject in request.subjects if subject.kind == "nvidia.kernel"] == ["2:1"]
    assert "the counters are of NVIDIA RTX A4500: transpose (ID 2:0)" in said(request, "skipped")


def test_a_database_of_counters_beside_a_trace_is_joined(write):
    program = Program().steps(4, lambda program, number: program.launch("tile", MS))
    trace = write("run/trace/1_results.db", writers.rocpd(program)["1_results.db"])
    counters = write("run/pmc/2_results.db", amd.database(amd.rows_of_pass([amd.Launch("tile", MS)], {"SQ_WAVES": 8})))
    request = HERE.read(trace.parent.parent)
    assert [(each.id, each.count) for each in request.subjects if "waves.run" in each.metrics] == [("2:1", 4)]
    assert request == HERE.read(trace, counters)


def test_files_that_are_too_many_to_check_are_counted(write):
    folder = write("run/trace.json", TRACE).parent
    for number in range(203):
        write(f"run/{number}.log", "a line\n")
    assert "3 were not checked for a profile" in said(HERE.read(folder), "not_read")
