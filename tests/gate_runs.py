"""Builds pairs of runs for the gate, and names its verdict."""

from helpers import HERE
from simulated import US, Program
from stalltree.v1 import DiagnoseRequest, Subject

PASSES, CANNOT_JUDGE, SLOWER = "passes", "cannot judge", "finds a slowdown"


def gated(before, after, percent=5, here=HERE):
    """Returns the outcome, and all that the answer says of it. Each run is a request or a path."""
    before, after = (run if isinstance(run, DiagnoseRequest) else here.read(run) for run in (before, after))
    before.omit_dot = True
    answer = here.diff(before, after, fail_above=percent)
    gate = answer.gate
    outcome = PASSES if gate.passed else SLOWER if gate.slowdowns else CANNOT_JUDGE
    assert answer.verdict.endswith(f"{outcome}.")
    return outcome, " ".join([answer.verdict, *gate.slowdowns, *gate.doubts])


def loop(steps, *, rank=None, marked=True, host=0):
    """Each step lists its launches as (op, microseconds), with the blocks and the kernel's name where those matter."""

    def launch(program, op, lasts, blocks=64, kernel=""):
        program.launch(kernel or f"{op}_kernel", round(lasts * US), op=op, blocks=blocks)

    def step(program, number):
        program.busy(host * US)
        for each in steps[number]:
            launch(program, *each)
        program.sync()

    program = Program(rank).steps(len(steps), step)
    if not marked:
        program.events = [event for event in program.events if event.kind != "annotation"]
    return program


def sent(kind, excluded=(), **subjects):
    """The facts of a wrapper. Each subject is its fields by name."""
    return DiagnoseRequest(
        subjects=[Subject(kind=kind, id=name, name=name, **fields) for name, fields in subjects.items()],
        excluded=excluded,
    )
