"""What kernels, copies and ranges are taken for, by their names, their arguments and what launched them."""

import sqlite3

import pytest

import trace_writers as writers
from helpers import HERE, analyze, as_csv, facts
from simulated import GEMM, MS, NCCL, US, Program, job, kineto, kineto_events, training

SPLIT = ("time.compute", "time.communication", "time.copies", "time.idle")


def advice(path, rule):
    return next(each.message for own in analyze(path).diagnoses for each in own.findings if each.rule == rule)


def communication(write, program, events=None):
    return facts(write("a.json", kineto(program, events)))["time.communication"]


@pytest.mark.parametrize(
    "name",
    [
        "void quickreduce::allreduce_prototype_twoshot<quickreduce::CodecQ4<__half, 2>>(__half*)",
        "void userbuffers_fp16_sum_inplace_gpu_mc_rs_oop<8>(int)",
        "kuserbuffers_pushrecv(int, int)",
        "void tensorrt_llm::kernels::moe_alltoall::moeA2ADispatchKernel<8>(int const*)",
        "moeA2ACombineKernel",
        "void flashinfer::moeAllToAllKernel(int)",
        "void flashinfer::mixed_comm::fused_kernel<2>(int)",
        "void flashinfer::pcie_ipc::push(int)",
        "ulysses_a2a_kernel",
        "void mori::moe::EpDispatchIntraNodeKernel<float>(int)",
        "void mine::RingReduceScatter<4>(float*)",
    ],
)
def test_a_collective_of_another_library_is_known_by_its_name(name, write):
    program = Program()
    program.launch(name, MS)
    assert communication(write, program) == MS


@pytest.mark.parametrize(
    ("name", "group"),
    [
        ("small_reduce_kernel", "reduction"),
        ("block_all_reduce_sum_f32_kernel<256>(float*)", "reduction"),
        ("void softmax<WarpAllReduce<Max>>(float*)", "normalisation"),
        ("triton_poi_fused_all_reduce_0", "fused"),
        ("void flashinfer::norm::RMSNormKernel<8, half>(half*)", "normalisation"),
        ("void flashinfer::BatchDecodeWithPagedKVCacheKernel<2>(int)", "attention"),
        ("void pytorch_flash::flash_fwd_kernel<Traits>(Params)", "attention"),
    ],
)
def test_a_kernel_that_only_sounds_like_another_keeps_its_class(name, group, write):
    program = Program()
    program.launch(name, MS)
    assert HERE.read(write("a.json", kineto(program))).subjects[1].sites[0].labels["work.group"] == group


@pytest.mark.parametrize("op", ["record_param_comms", "c10d::allreduce_", "vllm::all_reduce", "nccl:all_reduce"])
def test_an_unknown_kernel_of_a_collective_op_shows_the_late_rank(op, write):
    def answer(kernel):
        programs = job(lambda program: program.launch(GEMM, 9 * MS), lambda program: program.launch(GEMM, 2 * MS))
        texts = [kineto(each).replace(NCCL, kernel).replace("record_param_comms", op) for each in programs]
        return analyze(*(write(f"job/{rank}.json", text) for rank, text in enumerate(texts))).summary.findings[0]

    unknown, known = answer("ring_reduce_step"), answer(NCCL)
    assert (unknown.sites[0].name, unknown.speedup) == ("rank 2", known.speedup)


def test_a_collective_is_known_by_its_arguments_and_then_in_a_graph_too(write):
    program = Program()
    program.launch("exchange", MS, op="mine::step")
    program.launch("void at::native::vectorized_elementwise_kernel<4>(int)", 4 * MS, op="mine::step")
    events = [each | {"args": each["args"] | {"Collective name": "barrier"}} for each in kineto_events(program)]
    program.graph([("exchange", 2 * MS)])
    assert communication(write, program, events + kineto_events(program)[len(events) :]) == 3 * MS


def test_what_else_a_collective_op_launches_is_no_collective(write):
    def launch(name, lasts):
        program.queue("kernel", name, lasts, program.call("cudaLaunchKernel", 5 * US))

    program = Program()
    with program.within("op", "vllm::all_reduce"):
        for helper in ("cast_to_fp8", "void at::native::reduce_kernel<512>(int)", "copy_in", "general"):
            launch(helper, 10 * MS)
        program.launch("unknown_sum", 10 * MS, op="aten::sum")
        launch("exchange", MS)
    with program.within("op", "c10d::allreduce_"):
        launch("flatten", 10 * MS)
        launch(NCCL, 2 * MS)
    program.launch("general", 10 * MS, op="mine::general")
    assert communication(write, program) == 3 * MS


@pytest.mark.parametrize(
    ("ops", "split"),
    [
        ([("all-reduce.2.cloned.1.call-done", "async-done", 3, 9)], [2, 6, 0, 0]),
        ([("all_gather.2.call-update", "async-update", 3, 9)], [2, 6, 0, 0]),
        ([("slice-update.2", "async-update", 3, 9)], [2, 0, 6, 0]),
        ([("all_gather.2", "loop fusion", 3, 9)], [8, 0, 0, 0]),
        ([("recv-done.4", "host recv-done", 3, 5), ("send.4", "host send", 5, 9)], [2, 6, 0, 0]),
        ([("fusion.9", "megacore fusion", 1, 9), ("all-reduce.2", "all-reduce", 3, 9)], [2, 6, 0, 0]),
        ([("fusion.9", "megacore fusion", 3, 9)], [8, 0, 0, 0]),
    ],
)
@pytest.mark.parametrize("form", [writers.encoded_planes, writers.xla_json])
def test_a_tpus_op_is_told_by_its_category_and_name(form, ops, split, write):
    ops = [("fusion.1", "convolution fusion", 1, 3), *ops]
    line = [(name, start * MS, end * MS, {"hlo_category": category}) for name, category, start, end in ops]
    run = facts(write("a", form({"/device:TPU:0": {"XLA Ops": line}})))
    assert [run[part] / MS for part in SPLIT] == split


COPYING = kineto(training(copy=30 * MS))
PAGEABLE = "Memcpy HtoD (Pageable -> Device)"


@pytest.mark.parametrize("name", ["Memcpy M2D (MEMORY(Unknown) -> DEVICE)", "Memcpy H2D (HOST -> DEVICE)"])
def test_a_copy_to_an_xpu_is_a_copy_from_the_host(name, write):
    finding = analyze(write("a.json", COPYING.replace(PAGEABLE, name))).summary.findings[0]
    assert finding.rule == "program.transfers"
    assert ("pin_memory" in finding.message) == ("M2D" in name)


@pytest.mark.parametrize("direction", ["D2M", "D2H", "S2M"])
def test_a_copy_from_an_xpu_is_a_copy_to_the_host(direction, write):
    run = facts(write("a.json", COPYING.replace(PAGEABLE, f"Memcpy {direction} (A -> B)")))
    assert run["transfers.to_host"] == 5 * 300 * MS


@pytest.mark.parametrize(("memory", "is_told_to_pin"), [("Host", True), ("Pageable", True), ("Pinned", False)])
def test_only_memory_that_is_known_to_be_pinned_gets_no_advice_to_pin(memory, is_told_to_pin, write):
    path = write("a.json", COPYING.replace("Pageable", memory).replace("cudaMemcpyAsync", "hipMemcpyWithStream"))
    assert ("pin_memory" in advice(path, "program.transfers")) == is_told_to_pin


@pytest.mark.parametrize(("memory", "pageable"), [("pageable", MS), ("pinned", 0)])
def test_xla_tells_the_memory_of_a_copy(memory, pageable, write):
    copy = ("MemcpyH2D", MS, 2 * MS, {"memcpy_details": f"kind_src:{memory} kind_dst:device size:4096 dest:0 async:1"})
    run = facts(write("a", writers.encoded_planes({"/device:GPU:0": {"Stream #7(MemcpyH2D)": [copy]}})))
    assert (run["transfers.pageable"], run["transfers.to_device"]) == (pageable, 4096)


@pytest.mark.parametrize(
    ("name", "ours"),
    [
        ("[CUDA memcpy Unified Host-to-Device]", "Memcpy HtoD (Managed)"),
        ("[CUDA memcpy Unified Device-to-Host]", "Memcpy DtoH (Managed)"),
        ("[CUDA Unified Memory memcpy HtoD]", "Memcpy HtoD (Managed)"),
        ("[CUDA memcpy Host-to-Array]", "Memcpy HtoD"),
        ("[CUDA memcpy Peer-to-Peer]", "Memcpy PtoP"),
        ("[CUDA memcpy Unknown]", "Memcpy DtoD"),
    ],
)
def test_every_copy_of_nsys_stats_is_a_copy(name, ours, write):
    header = ["Start (ns)", "Duration (ns)", "CorrId", "GrdX", "Device", "Strm", "Name"]
    run, op = HERE.read(write("a.csv", as_csv([header, [MS, MS, 1, "", "A100 (0)", 7, name]]))).subjects
    assert (op.name, run.metrics["time.copies"]) == (ours, MS)


@pytest.mark.parametrize(("call", "blocks"), [("hipExtModuleLaunchKernel", 288 * 2), ("hipLaunchKernel", 73728 * 3)])
@pytest.mark.parametrize("order", [list, reversed])
def test_a_grid_that_counts_threads_is_turned_into_blocks(call, blocks, order, write):
    program = Program()
    program.launch(GEMM, MS)
    shape = {"grid": [73728, 3, 1], "block": [256, 2, 1]}
    events = [event | {"args": event["args"] | shape} for event in order(kineto_events(program))]
    op = HERE.read(write("a.json", kineto(program, events).replace("cudaLaunchKernel", call))).subjects[1]
    assert op.sites[0].metrics["blocks"] == blocks


@pytest.mark.parametrize(
    ("op", "kernel", "setting", "other"),
    [
        ("aten::cudnn_convolution", "ampere_sgemm_128x64_nn", "cudnn.allow_tf32", "matmul_precision"),
        ("aten::convolution_backward", "ampere_scudnn_128x64_stridedB_nn", "cudnn.allow_tf32", "matmul_precision"),
        ("aten::mm", "ampere_sgemm_128x64_nn", "matmul_precision", "cudnn"),
    ],
)
def test_fp32_work_is_told_the_setting_that_governs_it(op, kernel, setting, other, write):
    program = Program().steps(4, lambda program, _: program.launch(kernel, MS, op=op))
    message = advice(write("a.json", kineto(program)), "program.fp32_products")
    assert (setting in message, other in message) == (True, False)


def test_tensorflow_is_not_told_to_use_pytorch_against_recompiling(write):
    planes = writers.xla_planes(training(compiling=range(6)))
    host = [
        (name.replace("_compile.compile_inner (dynamo_timed)", "XlaCompile"), *rest)
        for name, *rest in planes["/host:CPU"]["python3"]
    ]
    message = advice(
        write("a", writers.encoded_planes(planes | {"/host:CPU": {"tf_Compute/1": host}})), "program.compiling"
    )
    assert ("tf.function" in message, "torch" in message.lower()) == (True, False)


def repeating(name):
    return Program().steps(8, lambda program, _: program.launch(GEMM, 4 * MS), marker=name)


@pytest.fixture
def has_steps(write):
    def read(files):
        paths = [write(name, content) for name, content in files.items()]
        return bool(facts(paths[0]).get("steps.named"))

    return read


@pytest.mark.parametrize("writer", [writers.nsys_sqlite, writers.nsys_csv, writers.rocpd])
@pytest.mark.parametrize(
    ("name", "is_step"),
    [
        ("_NoopSaveInputs, seq = {0}, op_id = {0}", False),
        ("detach_, op_id = {}", False),
        ("StepFunction, seq = {0}, op_id = {0}", False),
        ("train_step, op_id = {}", True),
        ("solve", True),
    ],
)
def test_an_op_of_emit_nvtx_is_no_step_whatever_its_name(writer, name, is_step, has_steps):
    assert has_steps(writer(repeating(name))) == is_step


@pytest.mark.parametrize(("domain", "is_step"), [("NCCL", False), ("cuBLAS", False), ("my solver", True)])
def test_a_range_in_a_librarys_domain_is_no_step(domain, is_step, has_steps):
    program = repeating("solve")
    ranges = [(e.start, e.end, 59, writers.THREAD, e.name, 1) for e in writers.of_kind(program, "annotation")]
    table = ("start end eventType globalTid text domainId", [*ranges, (0, None, 75, writers.THREAD + 1, domain, 1)])
    assert has_steps(writers.nsys_sqlite(program, NVTX_EVENTS=table)) == is_step
    tables = {name: text.replace('":solve"', f'"{domain}:solve"') for name, text in writers.nsys_csv(program).items()}
    assert has_steps(tables) == is_step


def test_a_range_in_the_users_own_domain_keeps_its_name(write):
    program = repeating("solve")
    ranges = [(e.start, e.end, 59, writers.THREAD, e.name, 1) for e in writers.of_kind(program, "annotation")]
    table = ("start end eventType globalTid text domainId", [(0, None, 75, writers.THREAD, "mine", 1), *ranges])
    path = write("a", writers.nsys_sqlite(program, NVTX_EVENTS=table)["report.sqlite"])
    assert facts(path, start="solve#2", end="solve#4")["time.compute"] == 12 * MS


@pytest.mark.parametrize("writer", [writers.rocprof_csv, writers.rocprof_json, writers.rocpd])
@pytest.mark.parametrize("name", ["{{AllReduce: Message size [bytes]: 4096}}", "ncclAllReduce"])
def test_a_range_of_rccl_is_no_step(writer, name, has_steps):
    assert not has_steps(writer(repeating(name)))


@pytest.mark.parametrize(
    ("table", "name", "type", "cause"),
    [
        ("PROFILER_OVERHEAD", "CUPTI Buffer flush", None, "idle.profiler"),
        ("PROFILER_OVERHEAD", "CUDA profiling data flush on context created", None, "idle.profiler"),
        ("CUPTI_ACTIVITY_KIND_OVERHEAD", "a new name", 3, "idle.profiler"),
        ("CUPTI_ACTIVITY_KIND_OVERHEAD", "a new name", 2, "idle.compiling"),
        ("CUPTI_ACTIVITY_KIND_OVERHEAD", "a new name", 7, "idle.compiling"),
        ("CUPTI_ACTIVITY_KIND_OVERHEAD", "a new name", 8, "idle.host_work"),
    ],
)
def test_overhead_in_an_export_is_the_profilers_or_the_drivers(table, name, type, cause, write):
    def step(program, _):
        program.busy(10 * MS, name, kind="pause")
        program.launch(GEMM, MS)
        program.sync()

    program = Program().steps(4, step)
    pauses = [(e.start, e.end, writers.THREAD, 1000, type) for e in writers.of_kind(program, "pause")]
    export = sqlite3.connect(":memory:")
    export.deserialize(
        writers.nsys_sqlite(program, **{table: ("start end globalTid nameId overheadType", pauses)})["report.sqlite"]
    )
    export.execute("INSERT INTO StringIds VALUES (1000, ?)", [name])
    export.commit()
    assert facts(write("a", export.serialize()))[cause] == pytest.approx(30 * MS, rel=0.01)


@pytest.mark.parametrize(("mapping", "model"), [([], "H100"), ([(5, 0, 1)], "GTX 1650"), ([(6, 0, 1)], "H100")])
def test_a_device_has_the_name_of_its_own_card(mapping, model, write):
    tables = {
        "TARGET_INFO_GPU": ("id cuDevice name", [(0, 1, "H100"), (1, 0, "GTX 1650")]),
        "TARGET_INFO_CUDA_DEVICE": ("pid cudaId gpuId", mapping),
    }
    run = HERE.read(write("a", writers.nsys_sqlite(training(), **tables)["report.sqlite"])).subjects[0]
    assert (run.name, run.labels["device"]) == ("GPU 0", model)
