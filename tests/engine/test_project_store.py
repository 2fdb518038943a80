from pathlib import Path

from spallscope.project.project import Project
from spallscope.project.records import Identity, Item
from spallscope.project.store import ROWS_AT_ONCE, is_project


def test_a_project_is_known_by_its_content_and_keeps_its_lock(tmp_path):
    path, other = tmp_path / "bench #1%.db", tmp_path / "zeros.db"
    other.write_bytes(bytes(4096))
    with Project.create(path):
        assert [is_project(each) for each in (path, other, tmp_path, tmp_path / "absent")] == [True] + [False] * 3
        with Project(path) as second:
            assert second.read_only


def test_more_rows_than_one_statement_takes_are_saved_and_removed(tmp_path):
    path = tmp_path / "many.spallscope"
    with Project.create(path) as project:
        items = project.add([Item(0, tmp_path / "a" / f"{number}.npy") for number in range(2 * ROWS_AT_ONCE + 3)])
        project.remove(item.id for item in items[2:])
    with Project(path) as project:
        assert list(project.items.values()) == items[:2]


def test_a_sheet_gives_its_machine_and_point_to_files_that_are_already_there():
    project, path = Project(None), Path("a.wav").absolute()
    project.add([Item(0, path, identity=Identity(serial="7"))])
    project.add([Item(0, path, identity=Identity("Fan", "Drive end"))])
    (item,) = project.add([Item(0, path, bearing_id="b1", identity=Identity("", "b1"))])
    assert item.identity == Identity("Fan", "Drive end", "7")
