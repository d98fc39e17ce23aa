"""The part of lit's Python interface that configuration files and formats use."""

import sys

from lit import LitConfig, Test, TestingConfig, TestRunner, _installed, formats, util

__all__ = ["LitConfig", "Test", "TestRunner", "TestingConfig", "formats", "util"]
__versioninfo__ = (23, 1, 0)
__version__ = ".".join(map(str, __versioninfo__))

sys.meta_path.append(_installed.Finder)
