"""What sylvite's names mean in Halide, for the programs that `to_halide.py` prints."""

from __future__ import annotations

import builtins
import functools
import operator
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import halide as hl

Func, Var, RVar = hl.Func, hl.Var, hl.RVar
_0, _1, _2 = hl._0, hl._1, hl._2
round_up, shift_inwards = hl.TailStrategy.RoundUp, hl.TailStrategy.ShiftInwards
guard_with_if, predicate = hl.TailStrategy.GuardWithIf, hl.TailStrategy.Predicate
stack, register = hl.MemoryType.Stack, hl.MemoryType.Register
# The width that `lanes` goes by.
settings = {"vector_bytes": 32}
# A domain of one dimension is used as its axis. This has the whole of each, by the axis's name.
_domains: dict[str, Any] = {}

for _array in (hl.Func, hl.ImageParam):
    _array.__call__ = lambda self, *point: self[tuple(map(_coordinate, point))]


def _expr(value: Any) -> Any:
    return value if isinstance(value, hl.Expr) else hl.Expr(value)


def _coordinate(value: Any) -> Any:
    return value if isinstance(value, hl.Var | int) else hl.cast(hl.Int(32), value)


@dataclass(frozen=True)
class Element:
    """A type, which is also the cast to it."""

    type: Any
    dtype: str

    def __call__(self, value: Any) -> Any:
        return hl.cast(self.type, value)


@dataclass(frozen=True)
class Span:
    start: Any
    end: Any

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.start, self.end))


@dataclass
class Signature:
    """A pipeline's arguments, and the sizes and values to run it with."""

    arrays: dict[str, tuple[Any, Element]] = field(default_factory=dict)
    params: list[tuple[Any, Any]] = field(default_factory=list)
    # By array and dimension: the extent, and the stride if it is declared.
    layouts: dict[str, list[tuple[Any, int | None]]] = field(default_factory=dict)
    result: str = ""

    def input(self, name: str, element: Element, rank: int) -> Any:
        self.arrays[name] = (hl.ImageParam(element.type, rank, name), element)
        self.layouts[name] = []
        return self.arrays[name][0]

    def output(self, name: str, element: Element, _rank: int) -> Any:
        self.arrays[name] = (hl.Func(name), element)
        self.layouts[name] = []
        self.result = name
        return self.arrays[name][0]

    def param(self, name: str, element: Element, value: Any, limits: Span | None) -> Any:
        param = hl.Param(element.type, name, value)
        if limits:
            param.set_range(limits.start, limits.end - 1)
        self.params.append((param, value))
        return param

    def bind(self, name: str, dimension: int, stride: int | None, estimate: int) -> Any:
        self.layouts[name].append((estimate, stride))
        buffer = self.arrays[name][0]
        buffer.dim(dimension).set_min(0)
        if stride:
            buffer.dim(dimension).set_stride(stride)
        return buffer.dim(dimension).extent()

    def fix(self, name: str, dimension: int, stride: int | None, extent: Any) -> None:
        self.layouts[name].append((extent, stride))
        if name != self.result:
            self.constrain(self.arrays[name][0], dimension, stride, extent)

    @staticmethod
    def constrain(buffer: Any, dimension: int, stride: int | None, extent: Any) -> None:
        buffer.dim(dimension).set_bounds(0, extent)
        if stride:
            buffer.dim(dimension).set_stride(stride)


def _adapting(function: Callable[..., Any], is_operand: Callable[[int, int], bool]) -> Any:
    """Gives the literals among the operands the type of the others."""

    def adapted(*arguments: Any) -> Any:
        at = [i for i in range(len(arguments)) if is_operand(i, len(arguments))]
        literals = [i for i in at if isinstance(arguments[i], int | float)]
        others = [arguments[i] for i in at if i not in literals]
        values = list(arguments)
        for i in literals if others else []:
            values[i] = hl.cast(_expr(others[0]).type(), values[i])
        return function(*values)

    return adapted


def _reduction(function: Callable[..., Any], pair: Callable[[Any, Any], Any]) -> Any:
    def reduced(*arguments: Any) -> Any:
        if isinstance(arguments[0], list | types.GeneratorType):
            return functools.reduce(pair, arguments[0])
        return function(*map(_whole, arguments[:-1]), arguments[-1])

    return reduced


def _whole(axis: Any) -> Any:
    return _domains[axis.name()] if isinstance(axis, hl.RVar) else axis


def _boundary(function: Callable[..., Any]) -> Any:
    def bounded(source: Any, *rest: Any) -> Any:
        values = [hl.cast(source.type(), each) for each in rest if not isinstance(each, Span)]
        bounds = [(each.start, each.end - each.start) for each in rest if isinstance(each, Span)]
        return function(source, *values, *([bounds] if bounds else []))

    return bounded


def named(source: Any) -> Any:
    """A func that has the variables that sylvite gives an input."""
    func = hl.Func()
    point = tuple(hl.Var(name) for name in "xycn"[: source.dimensions()])
    func[point] = source[point]
    return func


def domain(name: str, spans: Span | tuple[Span, ...]) -> Any:
    axes = spans if isinstance(spans, tuple) else (spans,)
    whole = hl.RDom([(axis.start, axis.end - axis.start) for axis in axes], name)
    if len(axes) > 1:
        return whole
    _domains[whole.x.name()] = whole
    return whole.x


def restrict(axes: Any, condition: Any) -> None:
    _whole(axes).where(condition)


def divide(a: Any, b: Any) -> Any:
    return a // b if isinstance(a, int) and isinstance(b, int) else a / b


def lanes(element: Element) -> int:
    return settings["vector_bytes"] // int(element.type.bytes())


def _define() -> None:
    names = globals()
    for letter, kind, word in (("u", hl.UInt, "uint"), ("i", hl.Int, "int"), ("f", hl.Float, "float")):
        for bits in (32, 64) if letter == "f" else (8, 16, 32, 64):
            names[f"{letter}{bits}"] = Element(kind(bits), f"{word}{bits}")
            names[f"{letter}{bits}_sat"] = functools.partial(hl.saturating_cast, kind(bits))
    plain = """abs floor ceil round sqrt exp log pow sin cos tanh atan2 fast_exp fast_inverse lerp
        popcount count_leading_zeros mul_shift_right rounding_mul_shift_right rounding_shift_right"""
    adapting = """min max clamp absd saturating_add saturating_sub widening_add widening_sub
        widening_mul halving_add rounding_halving_add"""
    for name in plain.split():
        names[name] = getattr(hl, name)
    for name in adapting.split():
        names[name] = _adapting(getattr(hl, name), lambda *_: True)
    names["select"] = _adapting(hl.select, lambda i, count: i % 2 == 1 or i == count - 1)
    names["mux"] = lambda index, values: hl.mux(index, [_expr(value) for value in values])
    names["wrapping"] = lambda value: value
    for name, pair in (("sum", operator.add), ("minimum", hl.min), ("maximum", hl.max)):
        names[name] = _reduction(getattr(hl, name), pair)
    for name in ("argmin", "argmax"):
        names[name] = _reduction(getattr(hl, name), builtins.min)
    for name in ("repeat_edge", "repeat_image", "mirror_image", "mirror_interior", "constant_exterior"):
        names[name] = _boundary(getattr(hl.BoundaryConditions, name))


_define()
__all__ = [name for name in globals() if not name.startswith("_")] + ["_0", "_1", "_2"]
