"""When a checkout is set up, and how. The programs that would use the network are recorded, not run."""

import re
import sys
import threading
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

import debian
import environment
from commands import ROOT, SetupError

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Debian's packages")


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """`.prepare(*extras)` sets it up, and returns what was done: "venv", and each target that pip installed."""
    checkout = SimpleNamespace(folder=tmp_path / ".venv", pins=tmp_path / "pins", during_install=lambda: None, steps=[])

    def run(*command, failure):
        if "venv" in command:
            environment.program(checkout.folder).parent.mkdir(exist_ok=True)
            environment.program(checkout.folder).touch()
            checkout.steps.append("venv")
        elif "--editable" in command:
            checkout.during_install()
            checkout.steps.append(command[-1])

    def prepare(*extras):
        done = len(checkout.steps)
        environment.prepare(checkout.folder, extras)
        return checkout.steps[done:]

    checkout.prepare = prepare
    checkout.pins.write_text("numpy==1")
    (tmp_path / "pyproject.toml").touch()
    for name, value in {"ROOT": tmp_path, "PINS": checkout.pins, "run": run}.items():
        monkeypatch.setattr(environment, name, value)
    monkeypatch.setattr(debian, "install", checkout.steps.extend)
    return checkout


def test_it_is_set_up_once_and_only_ever_grows(checkout):
    assert checkout.prepare() == ["venv", "."]
    assert checkout.prepare() == []
    assert checkout.prepare("test") == [".[test]"]
    assert checkout.prepare("lint") == [".[lint,test]"]
    assert checkout.prepare("test") == checkout.prepare() == []


def test_new_pins_are_installed(checkout):
    checkout.prepare("test")
    checkout.pins.write_text("numpy==2")
    assert checkout.prepare() == [".[test]"]


def test_an_interrupted_set_up_starts_afresh(checkout):
    checkout.prepare()
    half_installed = checkout.folder / "lib" / "half"

    def interrupt():
        half_installed.mkdir(parents=True)
        raise KeyboardInterrupt

    checkout.during_install = interrupt
    with pytest.raises(KeyboardInterrupt):
        checkout.prepare("test")
    checkout.during_install = lambda: None
    assert checkout.prepare() == ["venv", "."]
    assert not half_installed.exists()


def test_a_moved_checkout_is_set_up_afresh(checkout, monkeypatch):
    checkout.prepare()
    moved = checkout.folder.parent / "moved"
    moved.mkdir()
    (moved / "pyproject.toml").touch()
    monkeypatch.setattr(environment, "ROOT", moved)
    assert checkout.prepare() == ["venv", "."]


def test_a_second_start_waits_for_the_first(checkout):
    second = threading.Thread(target=checkout.prepare)
    checkout.during_install = lambda: (second.start(), second.join(0.3))
    checkout.prepare()
    second.join()
    assert checkout.steps == ["venv", "."]


def test_the_users_own_environment_is_left_alone(checkout):
    (checkout.folder / "lib").mkdir(parents=True)
    with pytest.raises(SetupError, match="not made by this script"):
        checkout.prepare()
    assert [path.name for path in checkout.folder.iterdir()] == ["lib"]


def test_a_python_without_ensurepip_gets_debians_package(checkout, monkeypatch):
    monkeypatch.setattr(environment, "suitable_python", lambda: ("3.13", str(checkout.folder / "cannot import")))
    assert checkout.prepare() == ["python3.13-venv", "venv", "."]


def test_a_python_that_is_too_new_gives_way_to_another(monkeypatch):
    def describe(*command):
        return '["3.99", true, "new"]' if command[0] == sys.executable else others.get(command[-3][-4:])

    monkeypatch.setattr(environment, "output_of", describe)
    others = {"3.13": '["3.13", false, "32 bits"]', "3.12": '["3.12", true, "fit"]'}
    assert environment.suitable_python() == ("3.12", "fit")
    others = {}
    with pytest.raises(SetupError, match="64-bit Python from"):
        environment.suitable_python()


@linux_only
@pytest.mark.parametrize(("user_id", "first_word"), [(0, "env"), (1000, "sudo")])
def test_only_missing_system_packages_are_installed(monkeypatch, user_id, first_word):
    commands = []
    monkeypatch.setattr(debian, "run", lambda *command, failure: commands.append(command))
    monkeypatch.setattr(debian.os, "geteuid", lambda: user_id)
    monkeypatch.setattr(debian.shutil, "which", Path)
    debian.provide({"libc6": "libc.so.6"})
    assert commands == []
    debian.provide({"libc6": "libc.so.6", "absent": "libabsent.so.1"})
    assert (commands[-1][0], commands[-1][-1]) == (first_word, "absent") and "libc6" not in commands[-1]


def test_every_dependency_is_pinned_by_name_and_version_alone():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = [
        *project["dependencies"],
        *(each for extra in project["optional-dependencies"].values() for each in extra),
    ]
    lines = [line for line in environment.PINS.read_text().splitlines() if not line.startswith("#")]
    assert all(re.fullmatch(r"[a-z0-9-]+==[\w.]+( ; .+)?", line) for line in lines)
    pinned = {line.partition("==")[0] for line in lines}
    assert {re.match(r"[\w-]+", each)[0].lower() for each in wanted} <= pinned, "run packaging/start.py pin"
