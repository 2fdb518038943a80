"""The text that Octave's `save` writes by default: each variable under a few comment lines that describe it."""

import re

import numpy as np

from spallscope.errors import ReadError
from spallscope.readers.columns import Found, Source
from spallscope.readers.decoding import decoded
from spallscope.readers.formats import Format
from spallscope.readers.limits import MAX_VALUES, MAX_VARIABLES, MAX_WORKBOOK_BYTES, require_within
from spallscope.readers.variables import columns_of_tree

_REAL = re.compile(r"(global )?(float |u?int\d+ )?(scalar|matrix)")
_PIECE = re.compile(r"(?s).{0,100000}\S*")  # converted at once, while every other thread waits


def read(source: Source) -> Found:
    require_within(source.path.stat().st_size, MAX_WORKBOOK_BYTES, "bytes")
    _, *blocks = ("\n" + decoded(source.path.read_bytes(), source.encoding).replace("\r", "")).split("\n# name: ")
    require_within(len(blocks), MAX_VARIABLES, "variables")
    tree: dict[str, object] = {}
    for block in source.progress.each(blocks):  # the fields of a struct follow it, and stand here beside it
        heading, _, rest = f"{block}\n".partition("\n")
        name, header = heading.strip(), re.match(r"(?:# .*\n)*", rest)
        assert header
        value = _value(dict(re.findall(r"# (\w+): (.*\S)", header[0])), rest[header.end() :])
        tree[f"{name} ({len(tree)})" if name in tree else name] = value
    return Found(*columns_of_tree(tree))


def _value(header: dict[str, str], body: str) -> object:
    kind = header.get("type", "")
    if kind.endswith("string"):
        return body.partition("\n")[0]
    if not _REAL.fullmatch(kind) or not body.strip():
        return None
    if "ndims" in header:  # the shape, then a value on each line, by columns
        sizes, _, body = body.partition("\n")
        shape, order = [int(size) for size in sizes.split()], "F"
    else:
        shape, order = [int(header.get(key, 1)) for key in ("rows", "columns")], "C"
    require_within(int(np.prod(shape, dtype=float)), MAX_VALUES, "values")
    pieces = _PIECE.finditer(body.partition("#")[0])
    values = np.concatenate([np.array(piece[0].replace("NA", "NaN").split(), float) for piece in pieces])
    if values.size != np.prod(shape):
        raise ReadError("it is cut short: copy or save it again")
    return values.reshape(shape[::-1]).T if order == "F" else values.reshape(shape)


FORMAT = Format("Octave", (".octave",), read, rb"# Created by Octave[^\n]*\n# name: ", is_text=True)
