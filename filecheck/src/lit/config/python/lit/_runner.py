"""Talks to sylvite-lit, in one line of JSON at a time, and describes settings to it."""

from __future__ import annotations

import json
import os
import sys

import lit

TYPE_CHECKING = False  # Spares importing `typing` on every run.
if TYPE_CHECKING:
    from typing import Any

    from lit.LitConfig import LitConfig
    from lit.TestingConfig import TestingConfig


class Channel:
    def __init__(self, descriptor: int) -> None:
        self.reader = open(descriptor, "rb")  # noqa: SIM115 (lives as long as the process)
        self.writer = open(descriptor, "wb", closefd=False)  # noqa: SIM115

    def close(self) -> None:
        self.writer.close()
        self.reader.close()

    def send(self, message: object) -> None:
        line = json.dumps(message, ensure_ascii=False, allow_nan=False) + "\n"
        self.writer.write(line.encode(errors="replace"))
        self.writer.flush()

    def receive(self) -> Any:
        """Gives `None` once the runner has no more to say."""
        return json.loads(self.reader.readline() or "null")

    def ask(self, question: object) -> Any:
        self.send(question)
        answer = self.receive()
        if "Err" in answer:
            raise ValueError(answer["Err"])
        return answer["Ok"]

    def receive_descriptor(self) -> int:
        import socket  # Slow to import, and rarely needed.

        # The runner waits for this, since a buffered read would lose the descriptor.
        self.send({"done": None})
        with socket.socket(fileno=os.dup(self.reader.fileno())) as connection:
            _, [descriptor], *_ = socket.recv_fds(connection, 1, 1)
        os.set_inheritable(descriptor, False)
        return descriptor


channel: Channel
files_read: list[str] = []


def format_of(test_format: Any) -> object:
    """Names a format. A subclass that adds no behaviour counts as its base."""
    if test_format is None:
        return "absent"
    for base in type(test_format).__mro__:
        if base is lit.formats.ExecutableTest:
            return "executable"
        if base is lit.formats.GoogleTest:
            programs = {
                "folders": test_format.test_sub_dirs,
                "suffixes": list(test_format.test_suffixes),
                "prefixes": list(test_format.test_prefixes or [""]),
                "launcher": list(map(str, test_format.run_under)),
                "python": sys.executable,
            }
            return {"googletest": programs}
        if base is lit.formats.ShTest:
            return (
                "external" if vars(test_format).get("execute_external") else "internal"
            )
        if base.__module__ == "lit.formats" or any(
            callable(value) and name != "__init__" for name, value in vars(base).items()
        ):
            break
    return "custom"


def parallelism_of(
    config: TestingConfig, lit_config: LitConfig
) -> tuple[str, int] | None:
    limits = {
        str(name): int(most)
        for name, most in lit_config.parallelism_groups.items()
        if most
    }
    if callable(config.parallelism_group) and limits:
        # The function would need lit's own test objects; the tightest limit is safe for all.
        return min(limits.items(), key=lambda group: group[1])
    name = str(config.parallelism_group)
    return (name, limits[name]) if name in limits else None


def strings(config: TestingConfig, name: str) -> list[str]:
    values = getattr(config, name) or []
    return sorted(map(str, [values] if isinstance(values, str) else values))


def template(replacement: object) -> str:
    """Backslashes are plain text, except in `SubstituteCaptures`."""
    text = str(replacement)
    return (
        text
        if isinstance(replacement, lit.TestingConfig.SubstituteCaptures)
        else text.replace("\\", "\\\\")
    )


def settings_of(
    config: TestingConfig, lit_config: LitConfig, test_format: object = None
) -> dict[str, object]:
    test_format = test_format or config.test_format
    extra = getattr(test_format, "extra_substitutions", [])
    substitutions = [*extra, *config.substitutions]
    return {
        "name": str(config.name),
        "format": format_of(test_format),
        "suffixes": strings(config, "suffixes"),
        "excludes": strings(config, "excludes"),
        "standalone": bool(config.standalone_tests),
        "source_root": str(config.test_source_root)
        if config.test_source_root
        else None,
        "exec_root": str(config.test_exec_root) if config.test_exec_root else None,
        "features": strings(config, "available_features"),
        "limit_to_features": strings(config, "limit_to_features"),
        "unsupported": bool(config.unsupported),
        "environment": {
            str(name): str(value) for name, value in config.environment.items()
        },
        "substitutions": [
            (getattr(key, "pattern", key), template(it)) for key, it in substitutions
        ],
        "recursion_limit": config.recursiveExpansionLimit,
        "preamble": list(getattr(test_format, "preamble_commands", [])),
        "pipefail": bool(config.pipefail),
        "retries": getattr(config, "test_retry_attempts", None),
        "timeout": config.maxIndividualTestTime
        or lit_config.maxIndividualTestTime
        or 0,
        "per_test_coverage": bool(lit_config.per_test_coverage),
        "has_updaters": bool(lit_config.test_updaters),
        "parallelism": parallelism_of(config, lit_config),
    }
