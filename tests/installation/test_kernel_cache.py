"""A cache that is damaged, stale or unwritable costs a compilation, and never a wrong answer or a crash."""

import importlib
import os
import shutil
import sys
import time

import pytest
from numba import njit

from spallscope.dsp import kernel_cache
from spallscope.dsp.kernel_cache import cached

HEADER = "from numba import njit\nfrom spallscope.dsp.kernel_cache import cached\n"


def triple(x):
    return 3 * x


def launch(argument=14):
    """Call the kernel as a new process would: its answer, and whether it had to be compiled."""
    kernel = cached(njit(triple))
    return kernel(argument), bool(kernel.stats.cache_misses)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    return tmp_path / "spallscope"


def test_each_signature_is_compiled_once(folder):
    assert [launch(), launch(0.5), launch(), launch(0.5)] == [(42, True), (1.5, True), (42, False), (1.5, False)]


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:400] + bytes(64 * [0xCC]) + content[464:],
    ],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_file_is_compiled_again_and_mended(folder, damage):
    launch()
    (file,) = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [launch(), launch()] == [(42, True), (42, False)]


def test_a_folder_that_cannot_be_written_only_costs_time(folder):
    folder.write_text("a file in the folder's place")
    assert [launch(), launch()] == [(42, True), (42, True)]


def test_the_next_folder_serves_when_the_first_cannot(tmp_path, monkeypatch):
    (tmp_path / "blocked").touch()
    monkeypatch.setattr(kernel_cache, "cache_folders", lambda: [tmp_path / "blocked", tmp_path / "free"])
    assert [launch(), launch()] == [(42, True), (42, False)]


def test_old_versions_of_a_kernel_are_cleared_away(folder):
    launch()
    (current,) = folder.iterdir()
    old, recent = (shutil.copy(current, current.with_stem(current.stem + mark)) for mark in ("old", "recent"))
    os.utime(old, (0, time.time() - 40 * 86_400))
    current.unlink()
    launch()
    assert set(folder.iterdir()) == {current, recent}


def test_changing_a_called_kernel_in_another_file_recompiles_its_caller(folder, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "caller.py").write_text(
        HEADER + "from callee import inner\n@cached\n@njit\ndef outer(): return inner()"
    )
    answers = []
    for value in (1, 2):
        (tmp_path / "callee.py").write_text(HEADER + f"@cached\n@njit\ndef inner(): return {value}")
        kernel_cache._source_digest.cache_clear()
        importlib.invalidate_caches()
        answers.append(importlib.import_module("caller").outer())
        del sys.modules["caller"], sys.modules["callee"]
    assert answers == [1, 2]
