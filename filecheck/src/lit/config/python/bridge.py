"""Runs a suite's Python for sylvite-lit: configuration files, test formats and test updaters."""

from __future__ import annotations

import copy
import os
import signal
import sys
from types import SimpleNamespace

from lit import _runner, util
from lit.LitConfig import Fatal, LitConfig
from lit.Test import Result, Test, TestSuite
from lit.TestingConfig import TestingConfig

TYPE_CHECKING = False  # Spares importing `typing` on every run.
if TYPE_CHECKING:
    from typing import Any


def traceback_of_files() -> str:
    """The current exception, without the frames of this package."""
    import traceback  # Slow to import, and rarely needed.

    ours = f'  File "{os.path.dirname(__file__)}'
    pieces = traceback.format_exception(*sys.exc_info())
    return "".join(piece for piece in pieces if not piece.startswith(ours)).rstrip()


def flush_prints() -> None:
    """Show what the files printed, unless nobody is reading."""
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def describe(result: Result) -> dict[str, object]:
    return {
        "name": result.code.name,
        "label": result.code.label,
        "is_failure": bool(result.code.isFailure),
        "output": str(result.output or ""),
        "metrics": {
            str(name): {"text": metric.format(), "data": metric.todata()}
            for name, metric in result.metrics.items()
        },
        "micro_results": {
            str(name): describe(it) for name, it in result.microResults.items()
        },
    }


class Server:
    """Each public method is a request. Configurations and tests go by their numbers."""

    def __init__(self, lit_config: LitConfig) -> None:
        self.lit_config = lit_config
        self.configs: list[TestingConfig] = []
        self.suites: dict[int, TestSuite] = {}
        self.tests: list[Test] = []
        self.children: list[int] = []

    def _serve(self) -> None:
        while request := _runner.channel.receive():
            try:
                answer = {"done": getattr(self, request.pop("do"))(**request)}
                flush_prints()
                _runner.channel.send(answer)
            except Fatal as fatal:
                _runner.channel.send({"fatal": str(fatal)})
            except (Exception, SystemExit):  # noqa: BLE001 (the runner shows it)
                _runner.channel.send({"fatal": traceback_of_files()})

    def _suite(self, config: int, source_root: str, exec_root: str) -> TestSuite:
        root = self.configs[config]
        return self.suites.setdefault(
            config, TestSuite(root.name, source_root, exec_root, root)
        )

    def load(
        self,
        path: str,
        parent: int | None,
        environment: dict[str, str],
        features: list[str],
    ) -> object:
        if parent is None:
            config = TestingConfig(environment, features)
        else:
            config = copy.deepcopy(self.configs[parent])
        self.lit_config.load_config(config, path)
        if parent is None:
            config.finish(self.lit_config)
        self.configs.append(config)
        return len(self.configs) - 1, _runner.settings_of(config, self.lit_config)

    def status(self) -> object:
        """The number of errors so far, and the files read since the last request of this kind."""
        files = list(_runner.files_read)
        _runner.files_read.clear()
        return self.lit_config.numErrors, files

    def discover(self, suite: dict[str, Any], config: int, path: list[str]) -> object:
        local = self.configs[config]
        owner = self._suite(**suite)
        arguments = (owner, tuple(path), self.lit_config, local)
        if os.path.isdir(owner.getSourcePath(path)):
            tests = local.test_format.getTestsInDirectory(*arguments)
        elif local.standalone_tests:
            tests = [Test(owner, tuple(path), local)]
        else:
            tests = local.test_format.getTestsForPath(*arguments)
        first = len(self.tests)
        self.tests.extend(tests)
        return [
            (number, "/".join(test.path_in_suite), os.fspath(test.getFilePath()))
            for number, test in enumerate(self.tests[first:], first)
        ]

    def fork(self) -> int:
        """Starts a copy of this process, which serves the socket that the runner sends next."""
        self.children = [it for it in self.children if not os.waitpid(it, os.WNOHANG)[0]]
        descriptor = _runner.channel.receive_descriptor()
        if child := os.fork():
            os.close(descriptor)
            os.setpgid(child, child)
            self.children.append(child)
            return child
        try:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            _runner.channel.close()
            _runner.channel = _runner.Channel(descriptor)
            self._serve()
        finally:
            # The exit handlers belong to the parent.
            os._exit(0)

    def execute(self, number: int, environment: dict[str, str]) -> object:
        test = self.tests[number]
        test.config.environment.update(environment)
        result = test.config.test_format.execute(test, self.lit_config)
        return {
            "result": describe(Result(*result) if isinstance(result, tuple) else result),
            "should_fail": test.isExpectedToFail(),
            "googletest_report": test.gtest_json_file,
        }

    def update(
        self,
        suite: dict[str, Any],
        config: int,
        path: list[str],
        failure: dict[str, Any],
        commands: list[str],
    ) -> str:
        """Offers a failed command to each updater, until one says what it has done."""
        test = Test(self._suite(**suite), tuple(path), self.configs[config])
        result = SimpleNamespace(
            command=SimpleNamespace(args=failure["arguments"], redirects=[]),
            stdout=failure["stdout"],
            stderr=failure["stderr"],
            exitCode=failure["status"],
            timeoutReached=False,
            outputFiles=[],
        )
        answers = (it(result, test, commands) for it in self.lit_config.test_updaters)
        return str(next(filter(None, answers), ""))


def main() -> None:
    # Standard input is a socket to the runner, which the files must not read from.
    _runner.channel = _runner.Channel(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # An interrupted run still calls the files' exit handlers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    setup = _runner.channel.receive()
    util.builtin_tools_folder = setup.pop("tools")
    Server(LitConfig(**setup))._serve()


if __name__ == "__main__":
    try:
        main()
    except (KeyboardInterrupt, ConnectionError):
        sys.exit(1)
