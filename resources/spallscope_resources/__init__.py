"""The files that ship with Spallscope."""

from pathlib import Path


def resource(name: str) -> Path:
    """The path of a shipped file, in a checkout, an installed wheel or a frozen build."""
    return Path(__file__).parent / name
