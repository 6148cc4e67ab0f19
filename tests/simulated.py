"""Runs made-up programs on a made-up host and device. It shares no code with the replay that it checks.

Run as a script, it writes the traces in examples/.
"""

import json
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

US, MS = 1_000, 1_000_000
LAUNCH, LATENCY, BETWEEN, WAKE = 6 * US, 4 * US, 1 * US, 3 * US
LOADER = "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__"
GEMM, NCCL = "sm80_xmma_gemm_bf16bf16_bf16f32_tn", "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*)"
TRANSPOSE = "transpose(float*, float*, int, int)"


class Event(NamedTuple):
    kind: str  # kernel, HtoD, DtoH, call, op, annotation or frame
    name: str
    start: int
    end: int
    link: int = 0
    stream: int = 7
    size: int = 1


class Program:
    def __init__(self, rank=None):
        self.rank, self.events = rank, []
        self.now = self.free = 10 * MS
        self._links = iter(range(1, 1 << 40))

    @contextmanager
    def within(self, kind, name):
        start = self.now
        self.now += US
        yield
        self.now += US
        self.events.append(Event(kind, name, start, self.now))

    def call(self, name, lasts):
        link = next(self._links)
        self.events.append(Event("call", name, self.now, self.now + lasts, link))
        self.now += lasts
        return link

    def launch(self, name, lasts, op="aten::mm", blocks=1):
        with self.within("op", op):
            self.queue("kernel", name, lasts, self.call("cudaLaunchKernel", LAUNCH), blocks)

    def graph(self, kernels):
        link = self.call("cudaGraphLaunch", LAUNCH)
        for name, lasts in kernels:
            self.queue("kernel", name, lasts, link)

    def queue(self, kind, name, lasts, link, size=1):
        start = max(self.now + LATENCY, self.free + BETWEEN)
        self.free = start + lasts
        self.events.append(Event(kind, name, start, self.free, link, size=size))

    def sync(self, name="cudaDeviceSynchronize"):
        self.call(name, max(0, self.free - self.now) + WAKE)

    def copy(self, direction, lasts, op="aten::to"):
        """A copy with pageable memory at 10 GB/s, whose call returns when it is done."""
        with self.within("op", op):
            link, start = next(self._links), self.now
            memories = "Pageable -> Device" if direction == "HtoD" else "Device -> Pageable"
            self.queue(direction, f"Memcpy {direction} ({memories})", lasts, link, size=10 * lasts)
            self.now = self.free + WAKE
            self.events.append(Event("call", "cudaMemcpyAsync", start, self.now, link))

    def busy(self, lasts, name="", kind="annotation"):
        if name:
            self.events.append(Event(kind, name, self.now, self.now + lasts))
        self.now += lasts

    def steps(self, count, step, marker="ProfilerStep#{}"):
        """Runs the steps, and notes when each ends on the device."""
        self.step_ends = []
        for number in range(count):
            with self.within("annotation", marker.format(number)):
                step(self, number)
            self.step_ends.append(self.free)
        self.sync()
        return self

    @property
    def step_time(self):
        return (self.step_ends[-1] - self.step_ends[0]) / (len(self.step_ends) - 1)


def training(*, loader=0, python=0, kernel=2 * MS, kernels=10, item=False, copy=0, compiling=(), rank=None, count=6):
    """A training loop. `python` is the host's time before each launch, and `compiling` names the steps that compile."""

    def step(program, number):
        if loader:
            with program.within("frame", "src/train.py(41): next_batch"):
                program.busy(loader, LOADER)
        if number in compiling:
            program.busy(500 * MS, "_compile.compile_inner (dynamo_timed)")
        if copy:
            program.copy("HtoD", copy)
        for _ in range(kernels):
            program.busy(python)
            program.launch(GEMM, kernel)
            if item:
                with program.within("frame", "src/train.py(57): log_loss"):
                    program.copy("DtoH", 2 * US, op="aten::item")

    return Program(rank).steps(count, step)


def job(late_step, usual_step, ranks=4, late=lambda number: 2, transfer=MS):
    """Ranks that meet in an all-reduce after each step, and then read its result."""
    programs = [Program(rank) for rank in range(ranks)]
    for number in range(6):
        starts = [program.now for program in programs]
        for program in programs:
            (late_step if program.rank == late(number) else usual_step)(program)
            program.launch(NCCL, 0, op="record_param_comms")
        done = max(program.free for program in programs) + transfer
        for program, start in zip(programs, starts, strict=True):
            program.events[-2], program.free = program.events[-2]._replace(end=done), done
            program.sync()
            program.events.append(Event("annotation", f"ProfilerStep#{number}", start, program.now))
    return programs


CATEGORIES = {"kernel": "kernel", "HtoD": "gpu_memcpy", "DtoH": "gpu_memcpy", "call": "cuda_runtime", "op": "cpu_op"}
CATEGORIES |= {"annotation": "user_annotation", "frame": "python_function"}
WORK = ("kernel", "HtoD", "DtoH")


def kineto_events(program):
    events = []
    for event in program.events:
        arguments = {"correlation": event.link} if event.link else {}
        if event.kind in WORK:
            arguments |= {"device": 0, "stream": event.stream}
            arguments |= {"grid": [event.size, 1, 1]} if event.kind == "kernel" else {"bytes": event.size}
        place = {"pid": 0, "tid": event.stream} if event.kind in WORK else {"pid": 100, "tid": 100}
        times = {"ts": event.start / 1000, "dur": (event.end - event.start) / 1000}
        events.append(
            {"ph": "X", "cat": CATEGORIES[event.kind], "name": event.name, **place, **times, "args": arguments}
        )
    return events


def kineto(program, events=None, **metadata):
    if program.rank is not None:
        metadata["distributedInfo"] = {"backend": "nccl", "rank": program.rank, "world_size": 4}
    lines = ",\n".join(map(json.dumps, kineto_events(program) if events is None else events))
    return f'{json.dumps({"schemaVersion": 1, **metadata})[:-1]}, "traceEvents": [\n{lines}\n]}}\n'


def example(loader):
    """Its transpose is that of examples/transpose.csv."""

    def step(program, number):
        with program.within("frame", "train.py(41): next_batch"):
            program.busy(loader, LOADER if loader > MS else LOADER.replace("Single", "Multi").replace("ss", "ssing"))
        program.copy("HtoD", 400 * US)
        with program.within("frame", "model.py(18): forward"):
            for _ in range(4):
                program.launch(TRANSPOSE, 1420 * US, op="mylib::transpose", blocks=65536)
                program.launch(GEMM, 900 * US, blocks=512)
        with program.within("frame", "train.py(57): log_loss"):
            program.copy("DtoH", 2 * US, op="aten::item")

    return kineto(Program().steps(4, step))


def example_job():
    """Four ranks, of which rank 2 waits longer for its batches."""

    def step(program, loader):
        with program.within("frame", "train.py(41): next_batch"):
            program.busy(loader, LOADER)
        program.copy("HtoD", 1200 * US)
        with program.within("frame", "model.py(18): forward"):
            for _ in range(4):
                program.launch(GEMM, 3 * MS, blocks=512)

    return job(lambda program: step(program, 11 * MS), lambda program: step(program, 2 * MS), transfer=2 * MS)


if __name__ == "__main__":
    Path(sys.argv[1], "training.json").write_text(example(6 * MS))
    Path(sys.argv[1], "training-workers.json").write_text(example(300 * US))
    Path(sys.argv[1], "ranks").mkdir(exist_ok=True)
    for program in example_job():
        Path(sys.argv[1], "ranks", f"rank{program.rank}.json").write_text(kineto(program))
