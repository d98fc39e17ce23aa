"""`lit.llvm`: the settings that LLVM's projects, and those built on them, share."""

from __future__ import annotations

from lit.LitConfig import LitConfig
from lit.llvm import config
from lit.TestingConfig import TestingConfig

llvm_config: config.LLVMConfig | None = None


def initialize(lit_config: LitConfig, test_config: TestingConfig) -> None:
    global llvm_config
    llvm_config = config.LLVMConfig(lit_config, test_config)
