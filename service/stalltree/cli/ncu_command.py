"""Turns the flags of `stalltree profile` into ncu's command line."""

from argparse import SUPPRESS, Namespace
from pathlib import Path

from stalltree.cli.arguments import Parser
from stalltree.cli.ncu_filters import check_selection, collectives_in, kernel_filter, nvtx_filter
from stalltree.errors import InputError
from stalltree.knowledge.library import Library
from stalltree.knowledge.snapshot import snapshot

# The ncu flags that this module sets or depends on, with their short forms.
_FLAGS = (
    "--set --import-source --target-processes --export,-o --kernel-name,-k --kernel-name-base --kernel-id "
    "--launch-skip,-s --launch-count,-c --kill --nvtx-include --nvtx-push-pop-scope --replay-mode --communicator"
)
_SWITCHES = "--nvtx --force-overwrite,-f"


def ncu_command(arguments: Namespace, report: Path) -> list[str]:
    check_selection("--kernel", arguments.kernel)
    check_selection("--nvtx", arguments.nvtx and arguments.nvtx.removesuffix("/"))
    passed = _passed_on(arguments.ncu_arg)
    if "--export" in passed:
        raise InputError("--ncu-arg cannot name the report: use --report")
    flags = {"--set": "full", "--import-source": "yes", "--target-processes": "all"}
    # ncu expands % in the name.
    flags["--export"] = str(report).replace("%", "%%")
    if passed.get("--replay-mode", "").endswith("range"):
        # ncu refuses source files and kernel filters for ranges, whose kernels it replays together.
        del flags["--import-source"]
    elif "--kernel-name" not in passed:
        flags |= _kernel_flags(arguments, passed)
    flags |= _launch_flags(arguments)
    words = [word for flag, value in flags.items() if flag not in passed for word in (flag, value)]
    switches = ["--nvtx"] if arguments.nvtx and "--nvtx" not in passed else []
    return [arguments.ncu, *switches, *arguments.ncu_arg, *words, *arguments.command]


def _passed_on(words: list[str]) -> dict[str, str]:
    """Returns the values of --ncu-arg by each flag's long form. ncu takes abbreviations, and refuses a flag twice."""
    parser = Parser(prog="ncu", add_help=False, argument_default=SUPPRESS)
    for listed, action in ((_FLAGS, "store"), (_SWITCHES, "store_true")):
        for forms in (flag.split(",") for flag in listed.split()):
            parser.add_argument(*forms, dest=forms[0], action=action)
    return vars(parser.parse_known_args(words)[0])


def _kernel_flags(arguments: Namespace, passed: dict[str, str]) -> dict[str, str]:
    tables = Library(snapshot(arguments.rules, arguments.hwconfigs)).pack("program.run").catalogue.tables
    replays_ranks_together = passed.get("--communicator", "none") != "none"
    collectives = "" if replays_ranks_together else collectives_in(tables)
    flags = {"--kernel-name": kernel_filter(arguments.kernel, collectives)}
    # --kernel-name-base also applies to --kernel-id, whose name part expects a bare function name.
    if not passed.get("--kernel-id", "").strip(":0123456789"):
        flags["--kernel-name-base"] = "demangled"
    return flags


def _launch_flags(arguments: Namespace) -> dict[str, str]:
    flags = {}
    if arguments.skip:
        flags["--launch-skip"] = str(arguments.skip)
    if arguments.count:
        flags["--launch-count"] = str(arguments.count)
        if not arguments.keep_running:
            flags["--kill"] = "yes"
    if arguments.nvtx:
        # PyTorch launches the backward pass from another thread than the one that opened the range.
        flags["--nvtx-push-pop-scope"] = "process"
        flags["--nvtx-include"] = nvtx_filter(arguments.nvtx)
    return flags
