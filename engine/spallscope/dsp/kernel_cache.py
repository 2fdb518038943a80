"""Keeps compiled kernels on disk. Whatever is wrong with the cache costs time, and never a crash.

numba's own cache raises where a file is cut short or no folder is writable, runs damaged machine code, and
keeps a kernel that calls one in another file after that file has changed. This one takes its place.
"""

import hashlib
import os
import pickle
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.extending import is_jitted

from spallscope.errors import StorageError
from spallscope.storage import replacing
from spallscope.version import __version__

SUFFIX = ".kernel"
DIGEST_BYTES = hashlib.sha256().digest_size
SUPERSEDED_DAYS = 30  # another release or processor may share the folder, so older versions are not removed at once


def cached(dispatcher: Any) -> Any:
    """Give a numba function this cache. Nothing is read before its first call."""
    if is_jitted(dispatcher):  # not so under NUMBA_DISABLE_JIT
        with suppress(OSError):  # with no source to tell versions apart, nothing is kept
            _source_digest(dispatcher.__module__)  # now, before the file can change
            dispatcher._cache = _KernelCache(dispatcher)
    return dispatcher


def cache_folders() -> Iterator[Path]:
    """Where kernels are kept, best first. An executable's own folder is left as it was installed."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen) / "spallscope"
        return
    if not getattr(sys, "frozen", False):
        yield Path(__file__).parent / "__pycache__"
    with suppress(RuntimeError):  # the user has no home folder
        if (folder := platformdirs.user_cache_path("Spallscope", appauthor=False) / "kernels").is_absolute():
            yield folder


class _KernelCache(NullCache):
    """One file for each kernel and signature: a digest, then what numba needs to rebuild the kernel."""

    def __init__(self, dispatcher: Any) -> None:
        self._function = dispatcher.py_func
        self._options = dispatcher.targetoptions
        self._stem = f"{self._function.__module__.rpartition('.')[2]}.{self._function.__name__}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        for folder in cache_folders():
            with suppress(Exception):  # absent, unreadable or unusable: it is compiled again
                content = (folder / self._file_name(signature, context.codegen())).read_bytes()
                digest, payload = content[:DIGEST_BYTES], content[DIGEST_BYTES:]
                if hashlib.sha256(payload).digest() == digest:
                    rtsys.initialize(context)  # all it needs: numba's full refresh imports its compiler, and scipy
                    return CompileResult._rebuild(context, *pickle.loads(payload))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # it holds addresses that are good in this process alone
            return
        payload = dumps(compiled._reduce())
        for folder in cache_folders():
            with suppress(OSError, StorageError):
                folder.mkdir(parents=True, exist_ok=True)
                with replacing(folder / self._file_name(signature, compiled.codegen)) as draft:
                    draft.write_bytes(hashlib.sha256(payload).digest() + payload)
                for other in folder.glob(f"{self._stem}-*{SUFFIX}"):
                    if time.time() - other.stat().st_mtime > SUPERSEDED_DAYS * 86_400:
                        other.unlink()
                return

    def _file_name(self, signature: Any, codegen: Any) -> str:
        """Changes with everything that the machine code depends on, and not with where Spallscope is installed."""
        options = {name: sorted(value) if isinstance(value, set) else value for name, value in self._options.items()}
        versions = __version__, numba.__version__, sys.version_info[:2], numba.config.BOUNDSCHECK
        sources = [_source_digest(module) for module in sorted(_modules_behind(self._function.__module__))]
        key = repr((str(signature), codegen.magic_tuple(), options, versions, sources))
        return f"{self._stem}-{hashlib.sha256(key.encode()).hexdigest()[:20]}{SUFFIX}"


def _modules_behind(module: str, found: frozenset[str] = frozenset()) -> frozenset[str]:
    """The module, and those whose kernels it may have compiled into its own."""
    found |= {module}
    for value in list(vars(sys.modules[module]).values()):
        if is_jitted(value) and value.__module__ not in found:
            found = _modules_behind(value.__module__, found)
    return found


@cache
def _source_digest(module: str) -> str:
    return hashlib.sha256(Path(sys.modules[module].__file__ or "").with_suffix(".py").read_bytes()).hexdigest()
