"""Finds the top-level program that calls each kernel, and how often it does."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from stalltree.figures import listed
from stalltree.readers.context import ReadContext
from stalltree.readers.tpu.dump_files import Program
from stalltree.readers.tpu.hlo import Signature, signature_of
from stalltree.readers.tpu.listing import TOP_LEVEL
from stalltree.readers.tpu.loops import find_loops, guessed_trips, weights_of

# With some flags the comment first quotes the call itself, so the callee is the last name that the comment defines.
_CALLEE = re.compile(r".*(%([\w.\-]+) = .*)", re.DOTALL)


@dataclass
class Module:
    """Holds a top-level program and its kernels. A kernel's name is unique only within its module."""

    top: Program
    weights: list[float] = field(default_factory=list)  # How often each bundle of `top` runs.
    calls: dict[str, float] = field(default_factory=dict)  # By kernel, in the order of their first calls.
    guessed: set[str] = field(default_factory=set)  # The kernels that are called in a loop of unknown trips.
    signatures: set[Signature] = field(default_factory=set)  # Of the HLO instructions that it calls.
    called: dict[str, Program] = field(default_factory=dict)
    uncalled: list[Program] = field(default_factory=list)


def modules_of(programs: Sequence[Program], delay_slots: int, context: ReadContext) -> list[Module]:
    """Groups the programs, and notes every call without a listing and every listing without a call."""
    modules = [Module(Program(TOP_LEVEL))]  # For the kernels above any top-level program.
    callers: dict[str, list[int]] = defaultdict(list)  # Modules are given by their numbers.
    kernels: list[tuple[Program, int]] = []  # Each with the module above it.
    for program in programs:
        if program.name == TOP_LEVEL:
            modules.append(_module(program, delay_slots, context))
            for name in modules[-1].calls:
                callers[name].append(len(modules) - 1)
        else:
            kernels.append((program, len(modules) - 1))
    for by_operands in (True, False):
        left = []
        for kernel, above in kernels:
            candidates = [modules[number] for number in _likeliest_first(callers[kernel.name], kernel, above)]
            if module := next((each for each in candidates if _can_take(each, kernel, by_operands)), None):
                module.called[kernel.name] = kernel
            else:
                left.append((kernel, above))
        kernels = left
    for kernel, above in kernels:
        _add_uncalled(kernel, modules[above], context)
    _note_missing(modules, context)
    if unsure := {each.name for each in programs if each.timestamp is None and len(callers[each.name]) > 1}:
        names = listed(sorted(unsure))
        context.note("assumed", f"Without file names, same-named kernels are matched by operands and order: {names}.")
    return modules


def _module(top: Program, delay_slots: int, context: ReadContext) -> Module:
    bundles = top.listing.bundles if top.listing else []
    loops = find_loops(bundles, delay_slots)
    module = Module(top, weights_of(loops, len(bundles)))
    guessed = [loop for loop in loops if loop.is_guessed]
    for place, (bundle, weight) in enumerate(zip(bundles, module.weights, strict=True)):
        for op in bundle.ops:
            if op.opcode == "inlined_call" and (callee := _CALLEE.match(op.comment)):
                name = top.aliases.get(callee[2], callee[2])
                module.calls[name] = module.calls.get(name, 0.0) + weight
                if any(loop.first <= place <= loop.last for loop in guessed):
                    module.guessed.add(name)
                if signature := signature_of(callee[1]):
                    module.signatures.add(signature)
    if message := guessed_trips(loops):
        context.note("assumed", message)
    return module


def _likeliest_first(callers: Sequence[int], kernel: Program, above: int) -> list[int]:
    """Orders the modules that call a kernel of this name, with the nearest earlier module first.

    A module is dumped before its kernels, though another module may be compiled at the same time. A kernel without a
    file name may also have been pasted above its module.
    """
    earlier = [number for number in reversed(callers) if number <= above]
    later = [number for number in callers if number > above]
    return earlier + later if kernel.timestamp is None else earlier


def _can_take(module: Module, kernel: Program, by_operands: bool) -> bool:
    has_its_operands = kernel.listing is not None and kernel.listing.hlo in module.signatures
    return kernel.name not in module.called and (has_its_operands or not by_operands)


def _add_uncalled(kernel: Program, module: Module, context: ReadContext) -> None:
    others = (*module.called.values(), *module.uncalled)
    if kernel.timestamp is None and any(other.listing == kernel.listing for other in others):
        context.note("skipped", f"The listing of {kernel.name} is given more than once, and counts once.")
    else:
        module.uncalled.append(kernel)


def _note_missing(modules: Sequence[Module], context: ReadContext) -> None:
    absent: Counter[str] = Counter()
    for module in modules:
        absent.update(name for name in module.calls if name not in module.called or not module.called[name].listing)
        absent.update(kernel.name for kernel in module.uncalled if not kernel.listing)
    if absent:
        names = [name if count == 1 else f"{name} (x{count:,})" for name, count in sorted(absent.items())]
        context.note_loss("skipped", f"Left out of the time, since the dump has no listing: {listed(names)}.")
    uncalled = [kernel.name for module in modules for kernel in module.uncalled if kernel.listing]
    if len(uncalled) > 1 or (uncalled and any(module.top.listing for module in modules)):
        context.note(
            "assumed", f"No top-level program in the dump calls these, so each counts once: {listed(uncalled)}."
        )
