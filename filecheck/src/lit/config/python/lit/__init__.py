"""The part of lit's Python interface that configuration files use."""

from lit import LitConfig, Test, TestingConfig, TestRunner, formats, util

__all__ = ["LitConfig", "Test", "TestRunner", "TestingConfig", "formats", "util"]
__versioninfo__ = (23, 1, 0)
__version__ = ".".join(map(str, __versioninfo__))
