"""Test formats. sylvite-lit runs these itself; their methods are here for subclasses."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Sequence

import lit
from lit import Test, _installed, util

TYPE_CHECKING = False  # Spares importing `typing` on every run.
if TYPE_CHECKING:
    from typing import Any

    from lit.LitConfig import LitConfig
    from lit.TestingConfig import TestingConfig


class TestFormat:
    def getTestsForPath(
        self,
        testSuite: Test.TestSuite,
        path_in_suite: tuple[str, ...],
        litConfig: LitConfig,
        localConfig: TestingConfig,
    ) -> Iterable[Test.Test]:
        yield Test.Test(testSuite, path_in_suite, localConfig)


class FileBasedTest(TestFormat):
    """Each file with one of the suffixes is a test."""

    def getTestsForPath(
        self,
        testSuite: Test.TestSuite,
        path_in_suite: tuple[str, ...],
        litConfig: LitConfig,
        localConfig: TestingConfig,
    ) -> Iterable[Test.Test]:
        name = path_in_suite[-1]
        is_hidden = name.startswith(".") or name in localConfig.excludes
        if name.endswith(tuple(localConfig.suffixes)) and not is_hidden:
            yield Test.Test(testSuite, path_in_suite, localConfig)

    def getTestsInDirectory(
        self,
        testSuite: Test.TestSuite,
        path_in_suite: tuple[str, ...],
        litConfig: LitConfig,
        localConfig: TestingConfig,
    ) -> Iterable[Test.Test]:
        for name in util.listdir_files(testSuite.getSourcePath(path_in_suite)):
            path = (*path_in_suite, name)
            yield from self.getTestsForPath(testSuite, path, litConfig, localConfig)


class ExecutableTest(FileBasedTest):
    """Each file is a program, and passes if it exits with status 0."""

    def execute(self, test: Test.Test, litConfig: LitConfig) -> Test.Result:
        if test.config.unsupported:
            return Test.Result(Test.UNSUPPORTED)
        output, errors, status = util.executeCommand([test.getSourcePath()])
        return Test.Result(Test.FAIL if status else Test.PASS, output + errors)


class GoogleTest(TestFormat):
    """The programs in some subfolders of each folder hold the tests."""

    def __init__(
        self,
        test_sub_dirs: str | os.PathLike[str],
        test_suffix: str,
        run_under: str | Sequence[str] = (),
        test_prefix: str | None = None,
    ) -> None:
        import shlex

        self.test_sub_dirs = str(test_sub_dirs).split(";")
        self.test_suffixes = {str(test_suffix), f"{test_suffix}.py"}
        self.test_prefixes = {test_prefix} if test_prefix else None
        self.run_under = (
            shlex.split(run_under) if isinstance(run_under, str) else [*(run_under or ())]
        )
        self.seen_executables: set[str] = set()

    def _borrow(self, method: str, *arguments: object) -> Any:
        theirs = _installed.module("lit.formats.googletest").GoogleTest
        return getattr(theirs, method)(self, *arguments)

    def getTestsInDirectory(self, *arguments: object) -> Any:
        return self._borrow("getTestsInDirectory", *arguments)

    def get_num_tests(self, *arguments: object) -> Any:
        return self._borrow("get_num_tests", *arguments)

    def prepareCmd(self, *arguments: object) -> Any:
        return self._borrow("prepareCmd", *arguments)

    def execute(self, *arguments: object) -> Any:
        return self._borrow("execute", *arguments)


class ShTest(FileBasedTest):
    """Each file has RUN lines."""

    def __init__(
        self,
        execute_external: bool = False,
        extra_substitutions: Sequence[tuple[str, str]] = (),
        preamble_commands: Sequence[str] = (),
        force_execute_external: bool = False,
    ) -> None:
        # `force_execute_external` only lifts lit 23's refusal of `execute_external`.
        self.execute_external = execute_external
        self.extra_substitutions = list(extra_substitutions)
        self.preamble_commands = list(preamble_commands)

    def execute(self, test: Test.Test, litConfig: LitConfig) -> Test.Result:
        return lit.TestRunner.executeShTest(
            test,
            litConfig,
            self.execute_external,
            self.extra_substitutions,
            self.preamble_commands,
        )


# lit has a module for each of these.
base = shtest = googletest = sys.modules[__name__]
sys.modules.update(
    {f"{__name__}.{name}": base for name in ("base", "shtest", "googletest")}
)
