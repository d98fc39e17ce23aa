# ruff: noqa: N999 (lit chose the module's name)
"""Imported by custom formats, which are refused before they could call anything here."""

from lit.Test import __getattr__

__all__ = ["__getattr__"]
