import copy
import csv
import io
import sys
from functools import cache
from pathlib import Path

import pytest

import stalltree

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
FIXTURES = ROOT / "tests" / "fixtures"
TRANSPOSE = EXAMPLES / "transpose.csv"
CORPUS = ROOT.parent / "shared" / "corpus"
SAMPLES = [
    "transpose.csv",
    "tenstorrent-ops.csv",
    "tpu",
    "amd",
    "attention.mlir",
    "sparse-cases.jsonl",
    "training.json",
]

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="the corpus of real profiles is not beside this checkout")


def _kept_for_the_corpus(function):
    """The corpus never changes, and many tests read the same large files. Each caller gets its own copy."""
    kept = cache(function)

    def call(*paths, **options):
        is_real = all(Path(path).is_relative_to(CORPUS) for path in paths)
        return copy.deepcopy(kept(*paths)) if is_real and not options else function(*paths, **options)

    return call


class _ByContent(stalltree.Local):
    """Leaves the files' names out of a request, so that two files with the same content give equal requests."""

    def read(self, *paths, **options):
        request = super().read(*paths, **options)
        request.ClearField("inputs")
        return request


HERE = _ByContent()
HERE.read = _kept_for_the_corpus(HERE.read)


@_kept_for_the_corpus
def analyze(*paths, **options):
    request = HERE.read(*paths, **options)
    request.omit_dot = True
    return HERE.diagnose(request)


def first(*paths, **options):
    return analyze(*paths, **options).diagnoses[0]


def facts(path, **options):
    return HERE.read(path, **options).subjects[0].metrics


def major(answer):
    return [finding for finding in answer.summary.findings if not finding.minor]


def nodes(node):
    found = {node.id: node}
    for child in node.children:
        found |= nodes(child)
    return found


def figures(diagnosis):
    return {item.fact: item.text or item.value for node in nodes(diagnosis.tree).values() for item in node.figures}


def causes(diagnosis):
    return [finding.cause for finding in diagnosis.findings]


def rules(diagnosis):
    return [finding.rule for finding in diagnosis.findings]


def said(answer, code):
    return " ".join(notice.message for notice in answer.notices if notice.code == code)


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


def as_csv(rows, delimiter=",", quoting=csv.QUOTE_ALL):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="\n").writerows(rows)
    return text.getvalue()


def launches(*changes):
    """The example report, with one launch for each dictionary of changed cells."""
    header, units, row = rows_of(TRANSPOSE)
    made = [dict(zip(header, row, strict=True)) | {"ID": id} | change for id, change in enumerate(changes)]
    return as_csv([header, units, *(launch.values() for launch in made)])
