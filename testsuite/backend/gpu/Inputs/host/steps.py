"""Carries out the steps of a manifest, as a user's own host program would."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

Json = Any
# Takes the kernel's entry in the manifest, the grid, the buffers as bytes, and the scalars as bytes.
Launch = Callable[[Json, list[int], list[np.ndarray], list[bytes]], None]


def unsigned(bits: int, value: int) -> int:
    return value & ((1 << bits) - 1)


def signed(bits: int, value: int) -> int:
    return unsigned(bits, value + 2 ** (bits - 1)) - 2 ** (bits - 1)


def without_sign(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: function(*(unsigned(64, operand) for operand in operands))


def on_floats(function: Callable[..., Any]) -> Callable[..., float]:
    """As IEEE 754 has it: where Python would raise an error, this gives an infinity or a NaN."""

    def apply(*operands: float) -> float:
        with np.errstate(all="ignore"):
            return float(function(*map(np.float64, operands)))

    return apply


NUMPY_NAMES = {
    "addf": "add",
    "subf": "subtract",
    "mulf": "multiply",
    "divf": "divide",
    "negf": "negative",
    "absf": "abs",
    "roundeven": "rint",
    "powf": "power",
    **{name: name for name in ("floor", "ceil", "trunc", "sqrt", "exp", "log")},
    **{name: name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
}
OPERATORS: dict[str, Callable[..., Any]] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "divsi": lambda a, b: int(Fraction(a, b)),
    "divui": without_sign(operator.floordiv),
    "floordivsi": operator.floordiv,
    "shli": operator.lshift,
    "shrsi": operator.rshift,
    "shrui": without_sign(operator.rshift),
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "minsi": min,
    "maxsi": max,
    "minui": without_sign(min),
    "maxui": without_sign(max),
    "absi": abs,
    "ctpop": without_sign(int.bit_count),
    "eq": operator.eq,
    "ne": operator.ne,
    "sle": operator.le,
    "slt": operator.lt,
    "ule": without_sign(operator.le),
    "ult": without_sign(operator.lt),
    "oeq": operator.eq,
    "une": operator.ne,
    "ole": operator.le,
    "olt": operator.lt,
    **{name: on_floats(getattr(np, function)) for name, function in NUMPY_NAMES.items()},
    "erf": math.erf,
    "fma": lambda a, b, c: a * b + c,
    "sitofp": float,
    "uitofp": without_sign(float),
    # Where the float does not fit, a `select` drops the result.
    "fptosi": lambda value: int(np.nan_to_num(value)),
    "fptoui": lambda value: int(np.nan_to_num(value)),
    "unsigned": unsigned,
    "signed": signed,
    "nearest": on_floats(lambda bits, value: np.array(value, f"f{int(bits) // 8}")),
    "select": lambda condition, then, otherwise: then if condition else otherwise,
}
SCALARS = {"u32": np.uint32, "u64": np.uint64, "f32": np.float32, "f64": np.float64}


def in_words(data: np.ndarray) -> np.ndarray:
    """The bytes of `data`, padded to whole 32-bit words."""
    raw = np.ascontiguousarray(data).reshape(-1).view(np.uint8)
    return np.concatenate([raw, np.zeros(4 - raw.size % 4, np.uint8)])


class Host:
    def __init__(self, manifest: Json, values: dict[str, Any], launch: Launch) -> None:
        self.kernels = {kernel["name"]: kernel for kernel in manifest["kernels"]}
        self.values = values
        self.launch = launch

    def evaluate(self, expression: Json) -> Any:
        if isinstance(expression, list):
            result = OPERATORS[expression[0]](*map(self.evaluate, expression[1:]))
            return signed(64, result) if isinstance(result, int) else result
        return self.values[expression] if isinstance(expression, str) else expression

    def run(self, steps: Json) -> None:
        for step in steps:
            match step["step"]:
                case "let":
                    self.values[step["name"]] = self.evaluate(step["value"])
                case "allocate":
                    size = self.evaluate(step["elements"]) * int(step["type"][1:]) // 8
                    self.values[step["name"]] = in_words(np.full(size, 0xA5, np.uint8))
                case "free":
                    del self.values[step["name"]]
                case "if":
                    self.run(step["then" if self.evaluate(step["condition"]) else "else"])
                case "for":
                    for counter in range(self.evaluate(step["start"]), self.evaluate(step["end"])):
                        self.values[step["name"]] = counter
                        self.run(step["steps"])
                case "launch":
                    self.start(step)
                case other:
                    raise SystemExit(f"the manifest reaches a `{other}` step")

    def start(self, step: Json) -> None:
        kernel = self.kernels[step["kernel"]]
        grid, buffers, scalars = ([*map(self.evaluate, step[part])] for part in ("grid", "buffers", "scalars"))
        packed = [np.array(value).astype(SCALARS[kind]).tobytes() for kind, value in zip(kernel["scalars"], scalars)]
        if min(grid) > 0:
            self.launch(kernel, grid, buffers, packed)
