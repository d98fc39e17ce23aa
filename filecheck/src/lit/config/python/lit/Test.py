# ruff: noqa: N999 (lit chose the module's name)
"""Names that custom formats import. They must load, so that they can be refused by name."""


def __getattr__(name: str) -> type:
    if name.startswith("__"):
        raise AttributeError(name)
    return type(name, (), {"__init__": lambda self, *arguments, **options: None})
