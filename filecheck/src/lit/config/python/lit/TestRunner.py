# ruff: noqa: N999 (lit chose the module's name)
"""Runs RUN lines for custom formats. The finer steps come from an installed lit."""

from __future__ import annotations

import os
from collections.abc import Sequence

from lit import Test, _installed, _runner, formats

TYPE_CHECKING = False  # Spares importing `typing` on every run.
if TYPE_CHECKING:
    from lit.LitConfig import LitConfig


def getTempPaths(test: Test.Test) -> tuple[str, str]:
    folder, name = os.path.split(test.getExecPath())
    return os.path.join(folder, "Output"), os.path.join(folder, "Output", name)


def executeShTest(
    test: Test.Test,
    litConfig: LitConfig,
    useExternalSh: bool = False,
    extra_substitutions: Sequence[tuple[str, str]] = (),
    preamble_commands: Sequence[str] = (),
) -> Test.Result:
    shell = formats.ShTest(useExternalSh, extra_substitutions, preamble_commands)
    script = {
        "name": test.getFullName(),
        "path": "/".join(test.path_in_suite),
        "source": os.path.abspath(test.getSourcePath()),
        "source_root": os.path.abspath(test.suite.source_root),
        "exec_root": os.path.abspath(test.suite.exec_root),
        "settings": _runner.settings_of(test.config, litConfig, shell),
        "requires": list(test.requires),
        "unsupported": list(test.unsupported),
    }
    code, output, should_fail = _runner.channel.ask({"run": script})
    if should_fail:
        test.xfails.append("*")
    return Test.Result(getattr(Test, code), output)


def __getattr__(name: str) -> object:
    if name.startswith("__") or _installed.folder():
        return _installed.attribute(__name__, name)
    return _installed.Missing(f"{__name__}.{name}")
