"""The files that ship with Spallscope."""

from pathlib import Path


def resource(name: str) -> Path:
    """The path of a shipped file, in a checkout, an installed wheel or a frozen build."""
    return Path(__file__).parent / name


def manual_folder() -> Path:
    """The manual's Markdown pages: a wheel or a frozen build holds a copy of the checkout's `docs`."""
    shipped = resource("manual")
    return shipped if shipped.is_dir() else Path(__file__).parents[2] / "docs"
