"""`stalltree profile` against a stand-in for ncu."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from helpers import TRANSPOSE

STAND_IN = f"""#!{sys.executable}
import json, pathlib, sys
words = sys.argv[1:]
if "--import" in words:
    sys.exit(print(pathlib.Path({str(TRANSPOSE)!r}).read_text()) if "raw" in words else 1)
pathlib.Path("called.json").write_text(json.dumps(words))
if "forbidden" in words:
    sys.exit(print("==ERROR== ERR_NVGPUCTRPERM - The user does not have permission") or 1)
if "unmatched" in words:
    sys.exit(print("==WARNING== The filter is odd.\\n==WARNING== No ranges were profiled."))
print("output of the program")
pathlib.Path(words[words.index("--export") + 1] + "z" * ("recent" in words)).write_bytes(b"NVR\\0")
"""
FLAGS = ("--kernel", "a.b", "--skip", 20, "--count", 2, "--nvtx", "step", "--ncu-arg=--clock-control=none")


@pytest.fixture
def folder(write, monkeypatch, tmp_path):
    write("ncu", STAND_IN).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("stalltree.readers.nvidia.report.find_spec", lambda _: None)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_runs_keeps_and_analyses(cli, folder):
    command = ["python", "a b.py", "; touch hacked", "$(id)", "--top"]
    result = cli("profile", "--format", "json", "--", *command)
    assert json.loads(result.out)["diagnoses"][0]["findings"][0]["cause"] == "bank_conflicts"
    assert "output of the program" in result.err
    assert json.loads((folder / "called.json").read_text())[-5:] == command
    cli("profile", "--", "again")
    assert sorted(path.name for path in folder.glob("*.ncu-rep")) == ["stalltree-1.ncu-rep", "stalltree-2.ncu-rep"]
    assert "exists already" in cli("profile", "--report", "stalltree-1", "--", "again").err


def test_dry_run(cli, folder):
    command = cli("profile", "--dry-run", *FLAGS, "--", "python", "a b.py").out
    assert re.sub("'regex:.*?'", "FILTER", command) == (
        "ncu --nvtx --clock-control=none --set full --import-source yes --target-processes all"
        " --export stalltree-1.ncu-rep --kernel-name FILTER --kernel-name-base demangled"
        " --launch-skip 20 --launch-count 2 --kill yes --nvtx-push-pop-scope process"
        " --nvtx-include step/ python 'a b.py'\n"
    )
    assert not (folder / "called.json").exists()


def test_a_report_that_ncu_compresses_unasked_is_found(cli, folder):
    assert [cli("profile", "--", "recent").status for _ in range(2)] == [0, 0]
    assert sorted(path.name for path in folder.glob("stalltree-*")) == ["stalltree-1.ncu-repz", "stalltree-2.ncu-repz"]
    assert "--export mine.ncu-repz " in cli("profile", "--dry-run", "--report", "mine.ncu-repz", "--", "program").out


def test_failures_name_their_remedy(cli, folder):
    result = cli("profile", "--", "forbidden")
    assert (result.status, "NVreg_RestrictProfilingToAdminUsers" in result.err) == (1, True)
    assert "install Nsight Compute" in cli("profile", "--ncu", "absent", "--", "program").err


def test_warnings_tell_why_there_is_no_report(cli, folder):
    result = cli("profile", "--", "unmatched")
    reason = result.err.splitlines()[-1]
    assert (result.status, "No ranges were profiled" in reason, "The filter is odd" in reason) == (1, True, True)


@pytest.mark.skipif(not shutil.which("ncu"), reason="needs ncu on PATH")
def test_the_real_ncu_has_every_flag(cli):
    used = set(re.findall(r"(?<= )--[a-z-]+", cli("profile", "--dry-run", *FLAGS, "--", "program").out))
    assert used <= set(re.findall(r"--[a-z-]+", subprocess.check_output(["ncu", "--help"], text=True)))


@pytest.mark.parametrize(
    ("flag", "value", "reason"),
    [
        ("--skip", "-1", "from 0 up"),
        ("--count", "0", "from 1 up"),
        ("--count", "-3", "from 1 up"),
        *((flag, value, "is empty") for flag in ("--kernel", "--nvtx") for value in ("", " ", "regex:")),
        *(("--kernel", f"regex:{value}", "not a valid regular") for value in ("(", "a)(b", "[a", "*gemm", "a\\")),
        ("--nvtx", "regex:(", "not a valid regular"),
    ],
)
def test_a_selection_that_cannot_be_meant_is_refused(flag, value, reason, cli):
    result = cli("profile", "--dry-run", f"{flag}={value}", "--", "true")
    assert (result.status, flag in result.err, reason in result.err, result.out) == (2, True, True, "")


@pytest.mark.parametrize("flag", ["--skip=0", "--kernel=f(", r"--kernel=regex:\<f[[:digit:]]", r"--kernel=regex:f\h"])
def test_plain_names_and_boosts_own_syntax_are_accepted(flag, cli):
    result = cli("profile", "--dry-run", flag, "--", "true")
    assert (result.status, result.err) == (0, "")
