"""Substitutions that turn the name of a tool into the path of the one just built."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from lit import util

TYPE_CHECKING = False  # Spares importing `typing` on every run.
if TYPE_CHECKING:
    from lit.llvm.config import LLVMConfig


class FindTool:
    def __init__(self, name: str) -> None:
        self.name = name

    def resolve(self, config: LLVMConfig, dirs: str) -> str | None:
        """`--param NAME=COMMAND` overrides the search."""
        command = config.lit_config.params.get(self.name) or util.which(self.name, dirs)
        if command and os.path.dirname(command) == util.builtin_tools_folder:
            # Its name finds it, or the one on PATH, and stays valid after the run.
            return self.name
        if (
            command
            and self.name == "llc"
            and os.getenv("LLVM_ENABLE_MACHINE_VERIFIER") == "1"
        ):
            return f"{command} -verify-machineinstrs"
        return command


def _not_beside(characters: str | None, look: str) -> str:
    return f"(?{look}({'|'.join(map(re.escape, characters))}))" if characters else ""


class ToolSubst:
    """Replaces `key` as a whole word, unless one of `pre` precedes or one of `post` follows it."""

    def __init__(
        self,
        key: str,
        command: str | FindTool | None = None,
        pre: str | None = ".-^/\\<",
        post: str | None = "-.",
        verbatim: bool = False,
        unresolved: str = "warn",
        extra_args: Sequence[str] | None = None,
        launcher: str | None = None,
    ) -> None:
        self.key = key
        self.command = FindTool(key) if command is None else command
        self.unresolved = unresolved
        self.extra_args = extra_args
        self.launcher = launcher
        self.was_resolved = False
        word = re.sub(r"^(\W*)(.*\w).*", r"\1\\b\2\\b", key)
        self.regex = (
            key if verbatim else _not_beside(pre, "<!") + word + _not_beside(post, "!")
        )

    def resolve(
        self, config: LLVMConfig, search_dirs: str
    ) -> tuple[str, str, str | None] | None:
        """Gives the pattern, the pipe that it swallows, and the command."""
        pipe = "| " if self.regex.startswith("\\| ") else ""
        if isinstance(self.command, FindTool):
            name, command = self.command.name, self.command.resolve(config, search_dirs)
        else:
            name, command = self.key, str(self.command)
        if command:
            self.was_resolved = True
            words = [self.launcher, command, *(self.extra_args or ())]
            return self.regex, pipe, " ".join(word for word in words if word)
        if self.unresolved == "break":
            return None
        if self.unresolved == "ignore":
            return self.regex, pipe, None
        missing = f"did not find {name} in {search_dirs}"
        if self.unresolved == "fatal":
            config.lit_config.fatal(missing)
        config.lit_config.note(missing)
        # A test that needs the tool then fails, and does not pick up a stray one from PATH.
        return (
            self.regex,
            pipe,
            os.path.join(getattr(config.config, "llvm_tools_dir", ""), name),
        )
