"""What all readers share: how formats are found, ids and parents, and the path from counters to facts."""

import json
import subprocess
import sys

import pytest

import stalltree
from helpers import EXAMPLES, HERE, TRANSPOSE, as_csv, launches
from stalltree import InputError, readers
from stalltree.readers.web_paste import without_borders

TOY_DECLARATION = r"""
from stalltree.readers.signatures import FileInFolder, FirstBytes, Format, JsonObject, Option, TextLine, WholeFolder

START = Option("start", "--start is for a toy")
SIGNATURES = [
    TextLine("^toy profile", f"{__name__}.reader:read_text"),
    FirstBytes(b"TOY\0", f"{__name__}.reader:read_binary"),
    JsonObject("toy", f"{__name__}.reader:read_json", shown="`toy`"),
    WholeFolder(r"\.part$", f"{__name__}.reader:read_folder", shown=("*.part",)),
    FileInFolder(r"\.toy$", shown=("*.toy",)),
]
FORMATS = [Format("toys", SIGNATURES, options=[START])]
"""
TOY_READER = """
from stalltree.readers.toy import START
from stalltree.v1 import Subject

def subjects(names):
    return [Subject(kind="workload.op", id="7", name=name) for name in names]

def read_text(stream, context):
    return subjects(line for line in list(stream)[1:] if line >= (context.take(START) or ""))

def read_binary(stream, context):
    return subjects([stream.head[-1:].decode()])

def read_json(stream, documents, context):
    return subjects(documents[0].value["toy"])

def read_folder(folder, context):
    return subjects(sorted(path.stem for path in folder.iterdir()))
"""
OPS = EXAMPLES / "tenstorrent-ops.csv"


def names(*paths, **options):
    return [subject.name for subject in HERE.read(*paths, **options).subjects]


def family(*paths, **options):
    return [(subject.id, subject.parent) for subject in HERE.read(*paths, **options).subjects]


@pytest.fixture
def toy(write, monkeypatch):
    write("more/toy/__init__.py", TOY_DECLARATION)
    folder = write("more/toy/reader.py", TOY_READER).parent.parent
    monkeypatch.setattr(readers, "__path__", [*readers.__path__, str(folder)])
    yield
    for name in ("stalltree.readers.toy", "stalltree.readers.toy.reader"):
        sys.modules.pop(name, None)


def test_a_new_folder_is_a_new_format(toy, write):
    profile = write("run/a.toy", "toy profile\nadd\nmul\n")
    assert names(profile) == names(profile.parent) == ["add", "mul"]
    assert family(profile) == [("7", ""), ("7#2", "")]
    assert names(profile, start="m") == ["mul"]
    assert names(write("b", b"TOY\0\0\0\0\0\0x")) == ["x"]
    assert names(write("c", '{"toy": ["sub"]}')) == ["sub"]
    assert names(write("parts/div.part", "").parent) == ["div"]


def test_messages_name_a_new_format(toy, write):
    with pytest.raises(InputError, match=r"cases, facts or toys$"):
        HERE.read(write("a", "nothing known"))
    with pytest.raises(InputError, match="`op_timeline`, `toy`, or cases"):
        HERE.read(write("b", '{"other": 1}'))
    with pytest.raises(InputError, match=r"\*\.part, .*, \*\.toy or other file of a known format$"):
        HERE.read(write("empty/c", "").parent)
    with pytest.raises(InputError, match="signposts; --start is for a toy, and this input is none"):
        HERE.read(TRANSPOSE, start="a")


def test_only_the_chosen_reader_is_imported():
    script = f"import stalltree, sys; stalltree.read({str(OPS)!r}); print(*sys.modules)"
    modules = [name.split(".") for name in subprocess.check_output([sys.executable, "-c", script], text=True).split()]
    assert {name[2] for name in modules if name[:2] == ["stalltree", "readers"] and len(name) > 3} == {"tenstorrent"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"diagnoses": []}', "this is an answer, not facts"),
        ('[{"subjects": []}]', "JSON of no known kind"),
        ('{"subjects": []}', "holds nothing to diagnose"),
    ],
)
def test_json_that_is_refused(content, message, write):
    with pytest.raises(InputError, match=message):
        HERE.read(write("a", content))


@pytest.mark.parametrize(
    ("line", "inside"), [("| {a} | |", "{a}"), ("  |  a | b |", " a | b"), ("| | |", ""), ("a | b |", "a | b |")]
)
def test_a_pasted_line_loses_its_borders(line, inside):
    assert without_borders(line) == inside


def test_ops_name_their_run_also_among_several_files(write):
    (run, *ops), both = family(OPS), family(OPS, write(OPS.name, OPS.read_bytes()))
    assert (run, {parent for _, parent in ops}) == (("run", ""), {"run"})
    assert both == [(f"{n}:{id}", parent and f"{n}:{parent}") for n in (1, 2) for id, parent in (run, *ops)]


def test_a_parent_that_is_not_selected_is_not_named(write):
    assert family(OPS, select="1") == [("1", "")]
    assert family(OPS, write("copy", OPS.read_bytes()), select="2:1") == [("2:1", "")]
    facts = {"subjects": [{"id": "a", "name": "step"}, {"id": "b", "name": "step's op", "parent": "a"}]}
    assert family(write("a", json.dumps(facts)), select="ste") == [("a", ""), ("b", "a")]


def test_joined_facts_keep_each_op_with_its_own_run(write):
    request = json.dumps({"subjects": [{"id": "run"}, {"id": "1", "parent": "run"}]})
    path = write("a", f"{request}\n{request}\n")
    assert family(path) == [("run", ""), ("1", "run"), ("run#2", ""), ("1#2", "run#2")]
    assert family(path, select="1#2") == [("1#2", "")]


def test_dispatches_that_share_an_id_can_each_be_selected(write):
    rows = [[0, name, 0, time, 5] for name, time in (("a", 900), ("b", 100), ("__amd_rocclr_fill", 10))]
    path = write("a", as_csv([["Dispatch_ID", "Kernel_Name", "BeginNs", "EndNs", "GRBM_GUI_ACTIVE"], *rows]))
    assert family(path) == [("0", ""), ("0#2", "")]
    assert [names(path, select=id) for id in ("0", "0#2", "0#3")] == [["a"], ["b"], ["__amd_rocclr_fill"]]


def test_repeats_of_an_mlir_op_have_their_mean_time(write):
    op = "%0 = torch.aten.mm %a, %b : !torch.vtensor<[8,4],f16>, !torch.vtensor<[4,2],f16> -> !torch.vtensor<[8,2],f16>"
    path = write("a", f"// occurrences: 3, 10 us\n{op}\n// 30 us\n{op}\n{op}\n")
    assert [(s.id, s.count, s.duration_ns) for s in HERE.read(path).subjects] == [("1", 4, 15_000), ("2", 1, 0)]


def test_every_reader_applies_a_counters_unit_and_tries_its_next_name(write):
    def pack(kind, fact):
        return f"subject: {kind}\nfacts: {{{fact}: {{doc: A share., unit: fraction, counters: [a.pct, b.pct]}}}}\n"

    write("pack/amd.yaml", pack("amd.kernel", "device.share"))
    here = stalltree.Local(rules=[write("pack/rest.yaml", pack("[nvidia.kernel, tenstorrent.op]", "mine")).parent])
    write("amd/sysinfo.csv", "gpu_arch,a.pct,b.pct\ngfx942,n/a,57\n")
    amd = write("amd/pmc_perf.csv", "Dispatch_ID,Kernel_Name,GRBM_GUI_ACTIVE\n0,k,5\n")
    assert here.read(amd).subjects[0].metrics["device.share"] == 0.57
    for table in (
        "ID,Kernel Name,a.pct,b.pct\n0,k,n/a,57\n",
        "#,Source,a.pct,b.pct\n1,x = y;,n/a,57\n",
        "OP CODE,CORE COUNT,a.pct,b.pct\nAdd,1,n/a,57\n",
    ):
        assert here.read(write("a", table)).subjects[-1].metrics["mine"] == 0.57, table


def test_an_option_that_no_reader_takes_is_refused(write):
    with pytest.raises(InputError, match="--source is for an ncu report, and this input is none"):
        HERE.read(OPS, source=write("a", launches({})))
    with pytest.raises(InputError, match="--dtype are for a list of cases"):
        HERE.read(EXAMPLES / "attention.mlir", assume={"head_dim": 64})
