"""Tries the latest build in dist/. Not part of the usual run, so name it:

    python packaging/start.py test -n0 tests/installation/check_executables.py

A Windows build is installed and uninstalled under wine. On Windows itself the folder is tried where it lies, since
the installer would replace the user's own installation.
"""

import csv
import json
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

import wine
from build import DIST, FOLDER, size_of
from commands import ON_WINDOWS, ROOT, version
from spallscope.cli.main import main
from tests.installation.bench_laptop import EVIDENCE, Laptop, linux_laptop, open_folder, virtual_screen, wait_until
from tests.shared_data import FORMATS, RECORDINGS, SHARED, needs_shared

FOR_WINDOWS = (FOLDER / "spallscope.exe").exists()
UNDER_WINE = FOR_WINDOWS and not ON_WINDOWS
SYSTEM = "windows" if FOR_WINDOWS else "linux"
SETUP = f"spallscope-{version()}-windows-x86_64-setup"

linux_only = pytest.mark.skipif(FOR_WINDOWS, reason="for the Linux build")
wine_only = pytest.mark.skipif(not UNDER_WINE, reason="for the Windows build under wine")
needs_x11 = pytest.mark.skipif(ON_WINDOWS, reason="drives the window through X11")


@pytest.fixture(scope="module")
def laptop():
    assert FOLDER.is_dir(), "run packaging/build.py first"
    with tempfile.TemporaryDirectory() as name:
        place = Path(name)
        if ON_WINDOWS:
            env = {**os.environ, "PATH": os.environ["SYSTEMROOT"], "SPALLSCOPE_HOME": name, "NUMBA_CACHE_DIR": name}
            del env["QT_QPA_PLATFORM"]
            yield Laptop(FOLDER, open_folder(place / "Mesures d'été"), place, env, ".exe")
            return
        with virtual_screen() as display:
            if not UNDER_WINE:
                (archive,) = DIST.glob(f"spallscope-{version()}-linux-*.tar.gz")
                yield linux_laptop(archive, place, display)
                return
            with wine.windows(place / "windows", display) as env:
                (home,) = (user for user in place.glob("windows/drive_c/users/*") if user.name != "Public")
                programs = home / "AppData/Local/Programs/Spallscope"
                laptop = Laptop(programs, open_folder(place / "Mesures d'été"), home, env, ".exe", ("wine",))
                install(laptop)
                yield laptop


def install(laptop):
    replace(laptop, programs=DIST).run("/S", program=SETUP)


@pytest.fixture(scope="module")
def demo(laptop):
    laptop.run("demo", "démo")
    return "démo/sheet.csv"


@pytest.fixture(scope="module")
def real_sheet(laptop):
    sheet = Path(shutil.copy(RECORDINGS / "paper_case1.csv", laptop.desk))
    for row in csv.DictReader(sheet.read_text().splitlines()):
        (laptop.desk / row["file"]).parent.mkdir(exist_ok=True)
        shutil.copy(RECORDINGS / row["file"], laptop.desk / row["file"])
    return sheet.name


def test_it_is_small_enough():
    if FOR_WINDOWS:
        assert size_of(DIST / f"{SETUP}.exe") <= 120e6
    assert size_of(FOLDER) <= 600 * 2**20


def test_it_holds_the_manual_and_the_notices():
    manual = {page.name for page in (FOLDER / "_internal/spallscope_resources/manual").glob("*.md")}
    assert manual == {"third-party-notices.md", *(page.name for page in (ROOT / "docs").glob("*.md"))}
    notices = (FOLDER / "THIRD-PARTY-NOTICES.txt").read_text(encoding="utf-8")
    for words in (
        "| PySide6_Essentials |",
        "## npTDMS",
        "## Python",
        "## llvmlite",
        "## libaec",
        "## ICU",
        "- calamine ",
        "GNU LESSER GENERAL PUBLIC",
    ):
        assert words in notices


def test_it_holds_nothing_under_the_gpl_and_nothing_made_for_wine():
    unwanted = re.compile(r"readline|gdbm|virtualkeyboard|lottie|quick|qml|qt6pdf|^icu.*dll|ucrtbase", re.IGNORECASE)
    assert [file.name for file in FOLDER.rglob("*") if unwanted.search(file.name)] == []


@wine_only
def test_the_installer_compiles_the_kernels_and_registers_spallscope(laptop):
    assert laptop.kernels()
    assert list(laptop.home.rglob("Start Menu/Programs/Spallscope.lnk"))
    assert "Spallscope.Project" in registry(laptop, r"Classes\.spallscope")
    assert 'spallscope-gui.exe" "%1"' in registry(laptop, r"Classes\Spallscope.Project")
    assert version() in registry(laptop, r"Microsoft\Windows\CurrentVersion\Uninstall\Spallscope")


def registry(laptop, key):
    command = ["wine", "reg", "query", rf"HKCU\Software\{key}", "/s"]
    return subprocess.run(command, env=laptop.env, capture_output=True, text=True).stdout


def test_the_self_test_passes_and_nothing_is_compiled_after_it(laptop, demo):
    assert "checks passed" in laptop.run("self-test")
    compiled = laptop.kernels()
    assert "already compiled" in laptop.run("self-test")
    laptop.run("train", "--sheet", demo, "-o", "demo.spallmodel")
    answers = laptop.json("diagnose", "--sheet", demo, "--model", "demo.spallmodel")
    assert {"healthy", "outer_race", "inner_race"} <= {answer["verdict"] for answer in answers}
    assert compiled and laptop.kernels() == compiled


def test_a_damaged_cache_is_mended(laptop):
    laptop.run("self-test")
    for file in laptop.home.rglob("entropy.*.kernel"):
        file.write_bytes(file.read_bytes()[:1000])
    assert "compiled for this processor" in laptop.run("self-test")
    assert "already compiled" in laptop.run("self-test")


@linux_only
def test_it_needs_no_folder_to_keep_a_cache_in(laptop):
    assert "checks passed" in laptop.with_home(laptop.programs / "read-only home").run("self-test")


@needs_shared
def test_every_real_format_opens(laptop):
    for row in csv.DictReader((FORMATS / "expected.csv").read_text(encoding="utf-8").splitlines()):
        file = Path(shutil.copy(FORMATS / row["file"], laptop.desk))
        found = [(channel["samples"], channel["rms"]) for channel in laptop.json("inspect", file.name)["channels"]]
        assert (int(row["samples"]), pytest.approx(float(row["rms"]), rel=1e-4)) in found, row["file"]


@needs_shared
def test_real_recordings_get_the_verdicts_that_the_source_gives(laptop, real_sheet, capsys):
    laptop.run("train", "--sheet", real_sheet, "-o", "real.spallmodel")
    sheet, model = str(laptop.desk / real_sheet), str(laptop.desk / "source.spallmodel")
    assert main(["train", "--sheet", sheet, "-o", model]) == 0
    for frozen_model, source_model in (([], []), (["--model", "real.spallmodel"], ["--model", model])):
        capsys.readouterr()
        assert main(["diagnose", "--sheet", sheet, "--json", *source_model]) == 0
        expected = json.loads(capsys.readouterr().out)
        answers = laptop.json("diagnose", "--sheet", real_sheet, *frozen_model)
        for key in ("verdict", "opinions", "reason"):
            assert [answer[key] for answer in answers] == [answer[key] for answer in expected]
        assert [answer["verdict"] for answer in answers[1:]] == ["inner_race", "outer_race", "healthy"]


@needs_shared
@pytest.mark.parametrize("sheet", ["recordings/labelled.csv", "machines/machines.csv"])
def test_every_real_finding_is_the_one_that_the_source_gives(laptop, sheet, capsys):
    def gist(answer):
        findings = [(each["kind"], each["component"], each["grade"], each["channel"]) for each in answer["findings"]]
        return answer["verdict"], answer["status"], findings

    shutil.copytree((SHARED / sheet).parent, (laptop.desk / sheet).parent)
    assert main(["diagnose", "--sheet", str(SHARED / sheet), "--json"]) == 0
    expected = json.loads(capsys.readouterr().out)
    assert list(map(gist, laptop.json("diagnose", "--sheet", sheet))) == list(map(gist, expected))


@pytest.mark.skipif(not FOR_WINDOWS, reason="Linux plays through a program of the system")
def test_it_holds_what_plays_a_sound():
    assert list(FOLDER.rglob("winsound.pyd"))


def test_a_report_is_written(laptop, demo):
    recordings = ["démo/simulated_outer_race_1.npz", "démo/simulated_healthy_1.npz"]
    laptop.run("diagnose", *recordings, "--bearing", "SKF 6205-2RS JEM", "--project", "Pompe n°1.spallscope")
    laptop.run("--report", "résumé.pdf", "Pompe n°1.spallscope", program="spallscope-gui")
    EVIDENCE.mkdir(parents=True, exist_ok=True)
    report = shutil.copy(laptop.desk / "résumé.pdf", EVIDENCE / f"{SYSTEM}.pdf")
    assert report.read_bytes().startswith(b"%PDF")
    if not ON_WINDOWS:
        text = subprocess.run(["pdftotext", report, "-"], capture_output=True, encoding="utf-8", check=True).stdout
        assert "Outer race" in text and "simulated_healthy_1" in text


@needs_x11
def test_the_window_opens_on_the_demo_and_its_second_launch_compiles_nothing(laptop):
    laptop.run("self-test")
    needed = laptop.kernels().keys()
    for file in list(laptop.home.rglob("*.kernel")):
        file.unlink()
    with laptop.window("Simulated plant"):
        wait_until(lambda: laptop.kernels().keys() == needed)
    compiled = laptop.kernels()
    with laptop.window("Simulated plant") as press:
        for tab in "234561":
            press(f"ctrl+{tab}")
        assert laptop.screenshot(f"{SYSTEM}.png").stat().st_size > 30_000  # an empty window packs far smaller
    assert laptop.kernels() == compiled


@wine_only
def test_installing_again_and_uninstalling_leave_the_users_files(laptop):
    kept = [laptop.programs / "mine.spallscope", laptop.home / "AppData/Local/Spallscope/presets.json"]
    for file in kept:
        file.parent.mkdir(exist_ok=True)
        file.write_text("[]")
    install(laptop)
    assert "already compiled" in laptop.run("self-test")
    laptop.run("/S", program="uninstall-spallscope")
    subprocess.run(["wineserver", "--wait"], env=laptop.env, check=True)  # it goes on in a copy of itself
    assert list(laptop.programs.iterdir()) == kept[:1] and kept[1].exists()
    assert not laptop.kernels() and not list(laptop.home.rglob("Spallscope.lnk"))
    assert "Spallscope.Project" not in registry(laptop, r"Classes\.spallscope")
    assert version() not in registry(laptop, r"Microsoft\Windows\CurrentVersion\Uninstall\Spallscope")
