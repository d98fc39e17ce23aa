"""Evaluates configuration files for sylvite-lit, which sends one JSON request a line."""

from __future__ import annotations

import copy
import json
import os
import sys
from io import TextIOBase

import lit.formats
import lit.util
from lit.LitConfig import Fatal, LitConfig
from lit.TestingConfig import SubstituteCaptures, TestingConfig


def format_of(test_format: object) -> object:
    """Names a format. A subclass that adds no behaviour counts as its base."""
    if test_format is None:
        return "absent"
    for base in type(test_format).__mro__:
        if base is lit.formats.ExecutableTest:
            return "executable"
        if base is lit.formats.ShTest:
            return (
                "external" if vars(test_format).get("execute_external") else "internal"
            )
        if base.__module__ == "lit.formats" or any(
            callable(value) and name != "__init__" for name, value in vars(base).items()
        ):
            break
    return {"custom": type(test_format).__name__}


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
        if isinstance(replacement, SubstituteCaptures)
        else text.replace("\\", "\\\\")
    )


def settings_of(config: TestingConfig, lit_config: LitConfig) -> dict[str, object]:
    extra = getattr(config.test_format, "extra_substitutions", [])
    substitutions = [*extra, *config.substitutions]
    return {
        "errors": lit_config.numErrors,
        "name": str(config.name),
        "format": format_of(config.test_format),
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
        "preamble": list(getattr(config.test_format, "preamble_commands", [])),
        "pipefail": bool(config.pipefail),
        "retries": getattr(config, "test_retry_attempts", None),
        "timeout": config.maxIndividualTestTime
        or lit_config.maxIndividualTestTime
        or 0,
        "parallelism": parallelism_of(config, lit_config),
    }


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


def serve(requests: TextIOBase, answers: TextIOBase) -> None:
    setup = json.loads(requests.readline())
    lit.util.builtin_tools_folder = setup.pop("tools")
    lit_config = LitConfig(**setup)
    configs: list[TestingConfig] = []
    for request in map(json.loads, requests):
        try:
            if request["parent"] is None:
                config = TestingConfig(request["environment"], request["features"])
            else:
                config = copy.deepcopy(configs[request["parent"]])
            lit_config.load_config(config, request["path"])
            if request["parent"] is None:
                config.finish(lit_config)
            answer = json.dumps(
                {
                    "settings": {
                        "object": len(configs),
                        **settings_of(config, lit_config),
                    }
                }
            )
            configs.append(config)
        except Fatal as fatal:
            answer = json.dumps({"fatal": str(fatal)})
        except (Exception, SystemExit):  # noqa: BLE001 (the runner shows it)
            answer = json.dumps({"fatal": traceback_of_files()})
        flush_prints()
        print(answer, file=answers, flush=True)


if __name__ == "__main__":
    try:
        # Standard input is a socket to the runner, which the files must not read from.
        with (
            open(os.dup(0), encoding="utf-8") as requests,
            open(os.dup(0), "w", encoding="utf-8") as answers,
        ):
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            serve(requests, answers)
    except (KeyboardInterrupt, BrokenPipeError):
        sys.exit(1)
