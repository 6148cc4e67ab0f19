"""Whatever is dropped from the profile of a run that became slower, the gate does not pass it."""

import random

import pytest

from gate_runs import PASSES, gated, loop
from simulated import kineto
from test_gate_work import ncu, rocprof, tenstorrent

SEEDS = range(25)


class Case:
    """A step of a few kernels, of which some become slower. Each launch varies by up to 1%."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.steps = self.random.randint(3, 7)
        self.before = {f"k{n}": self.random.uniform(500, 3000) for n in range(self.random.randint(1, 4))}
        slowed, factor = self.some(list(self.before)), self.random.uniform(1.25, 3)
        self.after = {name: time * (factor if name in slowed else 1) for name, time in self.before.items()}

    def some(self, things):
        """Returns at least one of them: a head, a tail, a stretch, or any."""
        first, last = sorted(self.random.choices(range(len(things)), k=2))
        scattered = self.random.sample(things, first + 1)
        return self.random.choice([things[: first + 1], things[first:], things[first : last + 1], scattered])

    def run(self, times):
        return [
            [(name, time * self.random.uniform(0.99, 1.01)) for name, time in times.items()] for _ in range(self.steps)
        ]

    def drop_records(self, program):
        kernels = [event for event in program.events if event.kind == "kernel"]
        lost = {event.link for event in self.some(kernels)} - {self.random.choice(kernels).link}
        kinds = self.random.choice([("kernel",), ("kernel", "call")])
        program.events = [event for event in program.events if event.link not in lost or event.kind not in kinds]

    def drop_steps(self, program):
        markers = [event for event in program.events if event.kind == "annotation"]
        lost = set(self.some(markers)) - {self.random.choice(markers)}
        program.events = [
            each for each in program.events if not any(step.start <= each.start < step.end for step in lost)
        ]


@pytest.mark.parametrize("profiler", [ncu, rocprof, tenstorrent])
def test_dropped_rows(profiler, write):
    for seed in SEEDS:
        case = Case(seed)
        before, after = (
            [(name, time / 1000) for step in case.run(each) for name, time in step]
            for each in (case.before, case.after)
        )
        kept = [after[row] for row in sorted(case.some(list(range(len(after)))))]
        outcome, words = gated(write("a", profiler(before)), write("b", profiler(kept)))
        assert outcome != PASSES, (seed, words)


@pytest.mark.parametrize("marked", [True, False], ids=["marked", "unmarked"])
@pytest.mark.parametrize("drop", [Case.drop_records, Case.drop_steps], ids=["records", "steps"])
def test_dropped_records_and_steps(drop, marked, trace):
    for seed in SEEDS:
        case = Case(seed)
        before, after = loop(case.run(case.before)), loop(case.run(case.after))
        drop(case, after)
        for program in () if marked else (before, after):
            program.events = [event for event in program.events if event.kind != "annotation"]
        outcome, words = gated(trace(before, "a"), trace(after, "b"))
        assert outcome != PASSES, (seed, words)


def test_dropped_ranks(write):
    for seed in SEEDS[:8]:
        case = Case(seed)
        ranks = list(range(case.random.randint(2, 3)))
        slow, kept = case.random.choice(ranks), case.some(ranks)
        for rank in ranks:
            before = write(f"{seed}/a/{rank}.json", kineto(loop(case.run(case.before), rank=rank)))
        for rank in kept:
            program = loop(case.run(case.after if rank == slow else case.before), rank=rank)
            after = write(f"{seed}/b/{rank}.json", kineto(program))
        outcome, words = gated(before.parent, after.parent)
        assert outcome != PASSES, (seed, words)
