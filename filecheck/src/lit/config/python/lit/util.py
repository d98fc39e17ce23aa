"""The helpers of `lit.util`. Slow modules are imported only where they are used."""

from __future__ import annotations

import functools
import os
from collections.abc import Collection, Iterator, Sequence

from lit import _installed

TYPE_CHECKING = False  # Spares importing `typing` on every run.
if TYPE_CHECKING:
    from typing import Any

    from lit.LitConfig import LitConfig
    from lit.TestingConfig import TestingConfig

# Holds the FileCheck, not, count and split-file that a suite gets when it has none.
builtin_tools_folder = ""

abs_path_preserve_drive = os.path.realpath
memoize = functools.cache


class ExecuteCommandTimeoutException(Exception):
    def __init__(self, msg: str, out: str, err: str, exitCode: int) -> None:
        super().__init__(msg)
        self.msg, self.out, self.err, self.exitCode = msg, out, err, exitCode


def pythonize_bool(value: object) -> bool:
    if not isinstance(value, str):
        return bool(value)
    if value.lower() not in ("1", "true", "on", "yes", "", "0", "false", "off", "no"):
        raise ValueError(f'"{value}" is neither true nor false')
    return value.lower() in ("1", "true", "on", "yes")


def make_word_regex(word: str) -> str:
    return rf"\b{word}\b"


def to_string(text: str | bytes) -> str:
    return text if isinstance(text, str) else text.decode(errors="replace")


def to_bytes(text: str | bytes) -> bytes:
    return text if isinstance(text, bytes) else text.encode()


def usable_core_count() -> int:
    return os.cpu_count() or 1


def mkdir_p(path: str) -> None:
    os.makedirs(path, exist_ok=True)


def listdir_files(
    dirname: str,
    suffixes: Collection[str] | None = None,
    exclude_filenames: Collection[str] | None = None,
    prefixes: Collection[str] | None = None,
) -> Iterator[str]:
    for name in sorted(os.listdir(dirname)):
        is_wanted = name.endswith(tuple(suffixes or [""])) and name.startswith(
            tuple(prefixes or [""])
        )
        is_hidden = name.startswith(".") or name in (exclude_filenames or ())
        if (
            is_wanted
            and not is_hidden
            and not os.path.isdir(os.path.join(dirname, name))
        ):
            yield name


def which(command: str, paths: str | None = None) -> str | None:
    """Finds `command` in `paths` or on PATH, and then among the built-in tools."""
    folders = (os.environ.get("PATH", "") if paths is None else paths).split(os.pathsep)
    candidates = (
        os.path.join(folder, command) for folder in [*folders, builtin_tools_folder]
    )
    return next(
        (os.path.abspath(path) for path in candidates if os.path.isfile(path)), None
    )


def checkToolsPath(dir: str, tools: Sequence[str]) -> bool:
    return all(os.path.exists(os.path.join(dir, tool)) for tool in tools)


def whichTools(tools: Sequence[str], paths: str) -> str | None:
    return next(
        (path for path in paths.split(os.pathsep) if checkToolsPath(path, tools)), None
    )


def executeCommand(
    command: str | Sequence[str],
    cwd: str | None = None,
    env: dict[str, str] | None = None,
    input: str | bytes | None = None,
    timeout: float = 0,
    redirect_stderr: bool = False,
) -> tuple[str, str, int]:
    import subprocess

    try:
        finished = subprocess.run(
            command,
            cwd=cwd,
            env=env,
            input=to_bytes(input or ""),
            timeout=timeout or None,
            check=False,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if redirect_stderr else subprocess.PIPE,
        )
    except subprocess.TimeoutExpired as late:
        out, err = to_string(late.stdout or ""), to_string(late.stderr or "")
        raise ExecuteCommandTimeoutException(str(late), out, err, -9) from None
    return (
        to_string(finished.stdout),
        to_string(finished.stderr or ""),
        finished.returncode,
    )


def runCommandCached(
    lit_config: LitConfig, cmd: Any, allow_failure: bool, **options: Any
) -> Any:
    import subprocess

    try:
        return subprocess.run(cmd, check=True, capture_output=True, **options).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        return None if allow_failure else lit_config.fatal(f"cannot run {cmd}: {error}")


def killProcessAndChildrenIsSupported() -> tuple[bool, str]:
    return True, ""


def isMacOSTriple(target_triple: str) -> bool:
    return "darwin" in target_triple or "macos" in target_triple


def isAIXTriple(target_triple: str) -> bool:
    return "aix" in target_triple


def _ask_xcrun(config: TestingConfig, question: str) -> str | None:
    if not isMacOSTriple(getattr(config, "target_triple", "")) or not which("xcrun"):
        return None
    answer, _, status = executeCommand(["xcrun", question, "--sdk", "macosx"])
    return answer.strip() if status == 0 else None


def usePlatformSdkOnDarwin(config: TestingConfig, lit_config: LitConfig) -> None:
    if sdk := _ask_xcrun(config, "--show-sdk-path"):
        config.environment["SDKROOT"] = sdk


def findPlatformSdkVersionOnMacOS(
    config: TestingConfig, lit_config: LitConfig
) -> str | None:
    return _ask_xcrun(config, "--show-sdk-version")


def __getattr__(name: str) -> Any:
    return _installed.attribute(__name__, name)
