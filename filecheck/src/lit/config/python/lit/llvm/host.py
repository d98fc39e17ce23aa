"""The features that follow from the machine, and from how the project was built."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from lit.TestingConfig import TestingConfig

# A pattern for the start of a target triple, and the feature that it gives.
ARCHITECTURES = (
    ("i.86", "target-x86"),
    ("x86_64", "target-x86_64"),
    ("aarch64|arm64", "target-aarch64"),
    ("arm", "target-arm"),
    ("ppc64le.*-linux", "target=powerpc64le-linux"),
)
SANITIZERS = {
    "address": "asan",
    "hwaddress": "hwasan",
    "memory": "msan",
    "memorywithorigins": "msan",
    "thread": "tsan",
    "undefined": "ubsan",
}
# An attribute of the site configuration, and the feature that it gives when true.
SWITCHES = {"have_zlib": "zlib", "have_zstd": "zstd", "long_tests": "long_tests"}


def features(config: TestingConfig) -> Iterator[str]:
    yield f"system-{os.uname().sysname.lower()}".replace("sunos", "solaris")
    yield "symlinks"
    if os.uname().sysname == "Darwin":
        yield "system-linker-mach-o"
    host, target = (
        getattr(config, "host_triple", None),
        getattr(config, "target_triple", None),
    )
    if host:
        yield f"host={host}"
    if target:
        yield f"target={target}"
        yield from [
            name for pattern, name in ARCHITECTURES if re.match(pattern, target)
        ][:1]
        if target == host:
            yield "native"
        if re.match("x86_64.*-linux", target):
            yield "x86_64-linux"
        if re.match("x86_64.*-apple", target):
            yield "x86_64-apple"
    sanitizers = str(getattr(config, "llvm_use_sanitizer", "")).lower().split(";")
    yield from (SANITIZERS[name] for name in sanitizers if name in SANITIZERS)
    yield from (
        feature for name, feature in SWITCHES.items() if getattr(config, name, False)
    )
