"""Bearings by name: those that ship with Spallscope, and the user's own."""

import csv
import re
from dataclasses import astuple
from functools import cache

from spallscope.bearing import Bearing, Geometry, Orders
from spallscope.errors import InputError
from spallscope.storage import read_user_list, write_user_list
from spallscope_resources import resource

USER_FILE = "bearings.json"
# Makers' versions of one size that agree this closely lie within slip of each other.
INTERCHANGEABLE = 0.01
# These endings, as in 6205-2Z/C3, say nothing of the rolling elements.
_SEALS_AND_CLEARANCE = re.compile(
    r"(?<=\d{3})([-/. ]*(2?R[SZ][1HLR]?|2?ZR?|ZZ|DDU|LL[UB]|C[2-5MN]))+\s*$", re.IGNORECASE
)


@cache
def shipped_bearings() -> tuple[Bearing, ...]:
    _, *rows = csv.reader(resource("bearings.csv").read_text(encoding="utf-8").splitlines())
    return tuple(
        Bearing.from_geometry(Geometry(int(row[1]), *map(float, row[2:5])), row[0])
        if row[1]
        else Bearing(Orders(*map(float, row[5:])), row[0])
        for row in rows
    )


def user_bearings() -> list[Bearing]:
    return read_user_list(USER_FILE, Bearing)


def all_bearings() -> list[Bearing]:
    """The user's own first: each hides a shipped bearing of the same name."""
    own = user_bearings()
    hidden = {_key(bearing.name) for bearing in own}
    return own + [bearing for bearing in shipped_bearings() if _key(bearing.name) not in hidden]


def save_user_bearing(bearing: Bearing) -> None:
    """Add a bearing to the user's catalogue, replacing one of the same name."""
    if not _key(bearing.name):
        raise InputError("Give the bearing a name to keep it in the catalogue.")
    write_user_list(USER_FILE, [*_user_bearings_but(bearing.name), bearing])


def remove_user_bearing(name: str) -> None:
    write_user_list(USER_FILE, _user_bearings_but(name))


def find_bearing(name: str) -> Bearing:
    """Look a bearing up, ignoring case and punctuation. Whole words of a name will do: "6205", "ZA-2115"."""
    bearings = all_bearings()
    wanted = _key(name)
    matches = [bearing for bearing in bearings if _key(bearing.name) == wanted] or [
        bearing for bearing in bearings if wanted in _designations(bearing.name)
    ]
    if not matches and (size := _SEALS_AND_CLEARANCE.sub("", name)) != name:
        return find_bearing(size)
    if not matches:
        known = ", ".join(bearing.name for bearing in bearings)
        raise InputError(f'No bearing "{name}" is in the catalogue: give its orders or geometry, or one of {known}.')
    if not all(_interchangeable(matches[0].orders, other.orders) for other in matches):
        raise InputError(f'"{name}" could be {" or ".join(bearing.name for bearing in matches)}: give the full name.')
    return matches[0]


def _user_bearings_but(name: str) -> list[Bearing]:
    return [bearing for bearing in user_bearings() if _key(bearing.name) != _key(name)]


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def _key(name: str) -> str:
    return "".join(_words(name))


def _designations(name: str) -> set[str]:
    """Every run of a name's words that holds a size number."""
    words = _words(name)
    runs = ("".join(words[start:end]) for end in range(len(words) + 1) for start in range(end))
    return {run for run in runs if re.search(r"\d\d", run)}


def _interchangeable(one: Orders, other: Orders) -> bool:
    return all(abs(a / b - 1) < INTERCHANGEABLE for a, b in zip(astuple(one), astuple(other), strict=True))
