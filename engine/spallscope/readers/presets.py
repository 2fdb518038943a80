"""Bench presets: the answers that a bench's files always need, kept under a name."""

from dataclasses import dataclass

from spallscope.errors import InputError
from spallscope.recording import Setup
from spallscope.storage import read_user_list, write_user_list

USER_FILE = "presets.json"


@dataclass(frozen=True)
class Preset:
    name: str
    setup: Setup
    kind: tuple[str, ...] = ()  # of the files whose channels `left_out` counts
    left_out: tuple[int, ...] = ()


def all_presets() -> list[Preset]:
    return sorted(read_user_list(USER_FILE, Preset), key=lambda preset: preset.name.casefold())


def save_preset(preset: Preset) -> None:
    """Keep a preset, in place of any with the same name."""
    if not preset.name.strip():
        raise InputError("Give the preset a name, such as that of the bench.")
    write_user_list(USER_FILE, [*_presets_but(preset.name), preset])


def remove_preset(name: str) -> None:
    write_user_list(USER_FILE, _presets_but(name))


def _presets_but(name: str) -> list[Preset]:
    return [preset for preset in all_presets() if preset.name.casefold() != name.casefold()]
