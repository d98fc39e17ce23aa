# ruff: noqa: N999 (lit chose the module's name)
"""The `lit_config` object of a configuration file."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence

from lit import util
from lit.TestingConfig import TestingConfig

TYPE_CHECKING = False  # Spares importing `typing` on every run.
if TYPE_CHECKING:
    from typing import Any, NoReturn

LEVELS = ("error", "warning", "note")


class Fatal(BaseException):
    """Ends the run. Like `SystemExit`, it passes through `except Exception`."""


class LitConfig:
    def __init__(
        self,
        progname: str = "lit",
        path: Sequence[str] = (),
        *,
        params: dict[str, str] | None = None,
        **options: object,
    ) -> None:
        """Each of `options` sets the attribute of its name."""
        self.progname = progname
        self.path = list(path)
        self.params = dict(params or {})
        self.config_prefix = "lit"
        self.diagnostic_level = "note"
        self.debug = False
        self.noExecute = False
        self.useValgrind = False
        self.valgrindLeakCheck = False
        self.valgrindArgs: list[str] = []
        self.isWindows = False
        self.order = "smart"
        self.gtest_sharding = True
        self.per_test_coverage = False
        self.update_tests = False
        self.test_updaters: list[Callable[..., object]] = []
        self.maxRetriesPerTest: int | None = None
        self.maxIndividualTestTime = 0.0
        self.maxIndividualTestTimeIsSupported = (True, "")
        self.parallelism_groups: dict[str, int | None] = {}
        self.numErrors = 0
        self.numWarnings = 0
        vars(self).update(options)
        self.quiet = self.diagnostic_level == "error"

    def __deepcopy__(self, memo: object) -> LitConfig:
        return self

    def load_config(self, config: TestingConfig, path: str) -> TestingConfig:
        config.load_from_path(os.fspath(path), self)
        return config

    def substitute(self, string: str) -> str:
        try:
            return string % self.params
        except KeyError as missing:
            self.fatal(
                f"the parameter {missing} is needed; pass --param {missing.args[0]}=VALUE"
            )

    def getBashPath(self) -> str:
        return (
            util.which("bash", os.pathsep.join(self.path)) or util.which("bash") or ""
        )

    def getToolsPath(
        self, dir: str | None, paths: str, tools: Sequence[str]
    ) -> str | None:
        if dir and os.path.isabs(dir) and os.path.isdir(dir):
            return dir if util.checkToolsPath(dir, tools) else None
        return util.whichTools(tools, paths)

    def run_command_cached(
        self, cmd: Any, allow_failure: bool = False, **options: Any
    ) -> Any:
        return util.runCommandCached(self, cmd, allow_failure, **options)

    def diagnostic_level_enabled(self, kind: str) -> bool:
        return kind not in LEVELS or LEVELS.index(kind) <= LEVELS.index(
            self.diagnostic_level
        )

    def _say(self, kind: str, message: object) -> None:
        if self.diagnostic_level_enabled(kind):
            caller = sys._getframe(2)
            while caller.f_back and caller.f_code.co_filename.startswith(
                os.path.dirname(__file__)
            ):
                caller = caller.f_back
            place = f"{caller.f_code.co_filename}:{caller.f_lineno}"
            print(f"sylvite-lit: {place}: {kind}: {message}", file=sys.stderr)

    def dbg(self, message: object) -> None:
        if self.debug:
            self._say("debug", message)

    def note(self, message: object) -> None:
        self._say("note", message)

    def warning(self, message: object) -> None:
        self.numWarnings += 1
        self._say("warning", message)

    def error(self, message: object) -> None:
        self.numErrors += 1
        self._say("error", message)

    def fatal(self, message: object) -> NoReturn:
        raise Fatal(message)
