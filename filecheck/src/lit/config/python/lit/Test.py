# ruff: noqa: N999 (lit chose the module's name)
"""Tests and their results, as custom formats handle them."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Sequence

from lit import _runner

TYPE_CHECKING = False  # Spares importing `typing` on every run.
if TYPE_CHECKING:
    from typing import Any

    from lit.TestingConfig import TestingConfig

_codes: dict[str, ResultCode] = {}


class ResultCode:
    """There is one object for each name, so that formats can compare them with `is`."""

    def __new__(cls, name: str, label: str, isFailure: bool) -> ResultCode:  # noqa: PYI034
        return _codes.setdefault(name, super().__new__(cls))

    def __init__(self, name: str, label: str, isFailure: bool) -> None:
        self.name = name
        self.label = label
        self.isFailure = isFailure

    def __getnewargs__(self) -> tuple[str, str, bool]:
        return self.name, self.label, self.isFailure

    def __repr__(self) -> str:
        return self.name

    @staticmethod
    def all_codes() -> list[ResultCode]:
        return list(_codes.values())


EXCLUDED = ResultCode("EXCLUDED", "Excluded", False)
SKIPPED = ResultCode("SKIPPED", "Skipped", False)
UNSUPPORTED = ResultCode("UNSUPPORTED", "Unsupported", False)
PASS = ResultCode("PASS", "Passed", False)
FLAKYPASS = ResultCode("FLAKYPASS", "Passed With Retry", False)
FIXED = ResultCode("FIXED", "Passed After Update", False)
XFAIL = ResultCode("XFAIL", "Expectedly Failed", False)
UNRESOLVED = ResultCode("UNRESOLVED", "Unresolved", True)
TIMEOUT = ResultCode("TIMEOUT", "Timed Out", True)
FAIL = ResultCode("FAIL", "Failed", True)
XPASS = ResultCode("XPASS", "Unexpectedly Passed", True)


class MetricValue:
    def __init__(self, value: Any = None) -> None:
        self.value = value

    def format(self) -> str:
        return str(self.value)

    def todata(self) -> Any:
        return self.value


class IntMetricValue(MetricValue):
    pass


class RealMetricValue(MetricValue):
    def format(self) -> str:
        return f"{self.value:.4f}"


class JSONMetricValue(MetricValue):
    def format(self) -> str:
        return json.dumps(self.value, indent=2, sort_keys=True)


def toMetricValue(value: object) -> MetricValue:
    if isinstance(value, MetricValue):
        return value
    kinds = ((int, IntMetricValue), (float, RealMetricValue), (object, JSONMetricValue))
    return next(metric(value) for kind, metric in kinds if isinstance(value, kind))


class Result:
    def __init__(
        self,
        code: ResultCode,
        output: str = "",
        elapsed: float | None = None,
        **details: object,
    ) -> None:
        self.code = code
        self.output = output
        self.elapsed = elapsed
        self.metrics: dict[str, MetricValue] = {}
        self.microResults: dict[str, Result] = {}
        vars(self).update(details)

    def addMetric(self, name: str, value: MetricValue) -> None:
        self.metrics[name] = value

    def addMicroResult(self, name: str, microResult: Result) -> None:
        self.microResults[name] = microResult


class TestSuite:
    def __init__(
        self,
        name: str,
        source_root: str,
        exec_root: str,
        config: TestingConfig,
        lit_config: object = None,
    ) -> None:
        self.name = name
        self.source_root = source_root
        self.exec_root = exec_root
        self.config = config

    def getSourcePath(self, components: Sequence[str]) -> str:
        return os.path.join(self.source_root, *components)

    def getExecPath(self, components: Sequence[str]) -> str:
        return os.path.join(self.exec_root, *components)


def _having(value: bool, conditions: list[str], features: Collection[str]) -> list[str]:
    names = list(map(str, features))
    ask = _runner.channel.ask
    return [it for it in conditions if ask({"holds": (it, names)}) == value]


class Test:
    def __init__(
        self,
        suite: TestSuite,
        path_in_suite: tuple[str, ...],
        config: TestingConfig,
        file_path: str | None = None,
        gtest_json_file: str | None = None,
    ) -> None:
        self.suite = suite
        self.path_in_suite = path_in_suite
        self.config = config
        self.file_path = file_path
        self.gtest_json_file = gtest_json_file
        self.xfails: list[str] = []
        self.requires: list[str] = []
        self.unsupported: list[str] = []
        self.xfail_not = self.exclude_xfail = False
        self.allowed_retries = getattr(config, "test_retry_attempts", 0)
        self.result: Result | None = None

    def setResult(self, result: Result) -> None:
        self.result = result

    def isFailure(self) -> bool:
        return self.result is not None and self.result.code.isFailure

    def getFullName(self) -> str:
        return f"{self.suite.config.name} :: {'/'.join(self.path_in_suite)}"

    def getSourcePath(self) -> str:
        return self.suite.getSourcePath(self.path_in_suite)

    def getExecPath(self) -> str:
        return self.suite.getExecPath(self.path_in_suite)

    def getFilePath(self) -> str:
        return self.file_path or self.getSourcePath()

    def isExpectedToFail(self) -> bool:
        return not self.xfail_not and (
            "*" in self.xfails
            or bool(_having(True, self.xfails, self.config.available_features))
        )

    def getMissingRequiredFeatures(self) -> list[str]:
        return _having(False, self.requires, self.config.available_features)

    def getUnsupportedFeatures(self) -> list[str]:
        return _having(True, self.unsupported, self.config.available_features)

    def isWithinFeatureLimits(self) -> bool:
        limit = set(self.config.limit_to_features)
        others = set(self.config.available_features) - limit
        return not limit or bool(_having(False, self.requires, others))
