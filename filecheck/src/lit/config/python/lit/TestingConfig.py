# ruff: noqa: N999 (lit chose the module's name)
"""The `config` object of a configuration file."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable

from lit import _runner

TYPE_CHECKING = False  # Spares importing `typing` on every run.
if TYPE_CHECKING:
    from typing import Any

    from lit.LitConfig import LitConfig


class TestingConfig:
    """Files set these attributes, and any others that they care to pass to each other."""

    def __init__(self, environment: dict[str, str], features: Iterable[str]) -> None:
        self.parent = None
        self.name = "<unnamed>"
        self.suffixes: set[str] = set()
        self.excludes: set[str] = set()
        self.test_format: Any = None
        self.test_source_root: str | None = None
        self.test_exec_root: str | None = None
        self.environment = environment
        self.substitutions: list[tuple[str, object]] = []
        self.available_features = set(features)
        self.limit_to_features: set[str] = set()
        self.unsupported = False
        self.standalone_tests = False
        self.pipefail = True
        self.parallelism_group: object = None
        self.maxIndividualTestTime = 0
        self.recursiveExpansionLimit: int | None = None

    @property
    def root(self) -> TestingConfig:
        """A local file changes a copy, which has no parent and so is its own root."""
        return self

    def load_from_path(self, path: str, lit_config: LitConfig) -> None:
        _runner.files_read.append(os.path.abspath(path))
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec")
        # lit's own module has these imported, and files have come to rely on that.
        names = {module: __import__(module) for module in ("os", "sys")}
        known = set(sys.modules)
        try:
            exec(  # noqa: S102 (a configuration file is a program)
                code,
                {**names, "config": self, "lit_config": lit_config, "__file__": path},
            )
        except SystemExit as stop:
            if stop.args:
                raise
        finally:
            _runner.files_read.extend(_own_files(sys.modules.keys() - known))

    def finish(self, lit_config: LitConfig) -> None:
        """Gives local files the types that they expect."""
        self.name = str(self.name)
        self.suffixes, self.excludes = set(self.suffixes), set(self.excludes)
        self.available_features = set(self.available_features)


def _own_files(modules: Iterable[str]) -> list[str]:
    """The files of those modules that are neither Python's nor ours, for `--watch`."""
    others = (os.path.dirname(os.__file__), os.path.dirname(__file__))
    files = (getattr(sys.modules[name], "__file__", None) for name in sorted(modules))
    return [os.path.abspath(it) for it in files if it and not it.startswith(others)]


class SubstituteCaptures:
    """A replacement whose backslashes refer to the groups of its pattern."""

    def __init__(self, substitution: str) -> None:
        self.substitution = substitution

    def __str__(self) -> str:
        return self.substitution

    def replace(self, old: str, new: str) -> str:
        """An installed lit doubles the backslashes of other replacements through this."""
        return self.substitution
