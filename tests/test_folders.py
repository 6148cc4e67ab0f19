"""Inputs that are found by their content, compressed, or large."""

import json

import pytest

from helpers import EXAMPLES, HERE, TRANSPOSE, zstd
from stalltree import InputError


@pytest.mark.parametrize("sample", ["transpose.csv", "tenstorrent-ops.csv", "amd/pmc_perf.csv", "attention.mlir"])
def test_a_folders_profile_is_found_under_any_name(sample, write):
    content = (EXAMPLES / sample).read_bytes()
    path = write(f"run/deep/mine{(EXAMPLES / sample).suffix}", content)
    write("run/README.md", content)
    folder = write("run/deep/loss.csv", "step,loss\n1,0.5\n").parent.parent
    assert HERE.read(folder) == HERE.read(path)


def test_two_profiles_in_a_folder_are_named(write):
    write("before.csv", TRANSPOSE.read_bytes())
    folder = write("after.csv", TRANSPOSE.read_bytes()).parent
    with pytest.raises(InputError, match=r"several profiles; name one of after.csv, before.csv$"):
        HERE.read(folder)


def test_a_side_file_is_named_only_where_no_profile_is(write):
    folder = write("log.csv", "ARCH: wormhole_b0, CHIP_FREQ[MHz]: 1000\n").parent
    with pytest.raises(InputError, match="python -m tracy"):
        HERE.read(folder)
    assert HERE.read(write("ops.csv", (EXAMPLES / "tenstorrent-ops.csv").read_bytes()).parent).subjects


@pytest.mark.parametrize("sample", ["transpose.csv", "training.json"])
def test_zstandard_is_unpacked(sample, write):
    packed = zstd.compress((EXAMPLES / sample).read_bytes())
    assert HERE.read(write(f"run/{sample}.zst", packed).parent) == HERE.read(EXAMPLES / sample)


@pytest.mark.parametrize("damage", [lambda packed: packed[:-40], lambda packed: packed[:4] + b"\xff" * 99])
def test_damaged_zstandard_is_refused(damage, write):
    with pytest.raises(InputError, match="cannot be read"):
        HERE.read(write("a", damage(zstd.compress(TRANSPOSE.read_bytes()))))


def test_the_limit_on_json_is_on_its_bytes(write, monkeypatch):
    monkeypatch.setattr("stalltree.readers.limits.MAX_WHOLE_TEXT", 1 << 20)
    facts = json.dumps({"subjects": [{"name": "k"}]})
    fitting, too_large = (facts.replace("[", "[" + "\n" * lines) for lines in (1_000_000, 1_050_000))
    assert HERE.read(write("a", fitting)).subjects[0].name == "k"
    for content in (too_large.encode(), zstd.compress(too_large.encode())):
        with pytest.raises(InputError, match="over the limit of 1 MiB"):
            HERE.read(write("b", content))
