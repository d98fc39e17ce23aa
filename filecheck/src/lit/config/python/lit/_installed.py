"""Borrows what this package lacks from LLVM's lit, if that is installed."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

TYPE_CHECKING = False  # Spares importing `typing` on every run.
if TYPE_CHECKING:
    from typing import Any, NoReturn


def _packages_of_program() -> list[str]:
    """The import path of the Python that runs the `lit` on PATH."""
    import shutil
    import subprocess

    try:
        with open(shutil.which("lit") or "", "rb") as script:
            first_line = os.fsdecode(script.readline(4096))
        if not first_line.startswith("#!") or "python" not in first_line:
            return []
        question = ["-c", "import sys; print(*sys.path, sep='\\n')"]
        python = first_line[2:].split()
        return subprocess.check_output(python + question, text=True).splitlines()
    except (OSError, subprocess.CalledProcessError):
        return []


def _package_in(folders: Sequence[str]) -> str | None:
    packages = (os.path.join(folder, "lit") for folder in folders if folder)
    return next((it for it in packages if os.path.isfile(f"{it}/ShUtil.py")), None)


@functools.cache
def folder() -> str | None:
    return _package_in(sys.path) or _package_in(_packages_of_program())


def absence(name: str) -> str:
    return (
        f"`{name}` is one of lit's internals, and lit is not installed; "
        "run `pip install lit`, or name a Python that has it with `--python`"
    )


@functools.cache
def module(name: str) -> ModuleType:
    """The installed namesake of one of our modules. What it imports is still ours."""
    from importlib.util import module_from_spec, spec_from_file_location

    root = folder()
    spec = root and spec_from_file_location(
        name, os.path.join(root, *name.split(".")[1:]) + ".py"
    )
    if not spec or not spec.loader:
        raise ModuleNotFoundError(absence(name), name=name)
    loaded = module_from_spec(spec)
    spec.loader.exec_module(loaded)
    return loaded


def attribute(module_name: str, name: str) -> Any:
    """For the `__getattr__` of a module."""
    if name.startswith("__") or not folder():
        raise AttributeError(absence(f"{module_name}.{name}"))
    return getattr(module(module_name), name)


class Missing:
    """Can be imported, and fails when it is used. So only the tests that need it fail."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, *arguments: object, **options: object) -> NoReturn:
        raise ImportError(absence(self._name))

    def __getattr__(self, name: str) -> Missing:
        if name.startswith("__"):
            raise AttributeError(name)
        return Missing(f"{self._name}.{name}")


class Finder:
    """Finds the modules of lit that we have no namesake for."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith("lit."):
            return None
        root = folder()
        if not root:
            raise ModuleNotFoundError(absence(name), name=name)
        return PathFinder.find_spec(name, [os.path.join(root, *name.split(".")[1:-1])])
