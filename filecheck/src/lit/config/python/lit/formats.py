"""Test formats. They only hold settings: sylvite-lit runs the tests."""

from __future__ import annotations

import sys
from collections.abc import Sequence


class TestFormat:
    def __init__(self, *arguments: object, **options: object) -> None:
        """Takes the arguments of any format, so that one we cannot run is still named."""


class FileBasedTest(TestFormat):
    """A base for custom formats."""


class ExecutableTest(FileBasedTest):
    """Each file is a program, and passes if it exits with status 0."""


class GoogleTest(TestFormat):
    """Refused by name."""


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


# lit has a module for each of these.
base = shtest = googletest = sys.modules[__name__]
sys.modules.update(
    {f"{__name__}.{name}": base for name in ("base", "shtest", "googletest")}
)
