"""Translates the PTX that sylvite writes into C++, one instruction at a time."""

from __future__ import annotations

import re

TYPES = {"pred": "bool", "f32": "float", "f64": "double"}
TYPES |= {f"{kind}{bits}": f"{'' if kind == 's' else 'u'}int{bits}_t" for kind in "usb" for bits in (8, 16, 32, 64)}
INFIX = {"add": "+", "sub": "-", "mul": "*", "div": "/", "and": "&", "or": "|", "xor": "^", "shl": "<<", "shr": ">>"}
RELATIONS = {"eq": "==", "neu": "!=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
FUNCTIONS = {
    "min": "min",
    "max": "max",
    "popc": "popcount",
    "clz": "clz",
    "abs": "std::fabs",
    "sqrt": "std::sqrt",
    "fma": "std::fma",
}
FUNCTIONS |= {"neg": "-", "not": "!"}
ROUNDINGS = {"rmi": "std::floor", "rpi": "std::ceil", "rzi": "std::trunc", "rni": "std::rint"}


def operand(text: str) -> str:
    if match := re.fullmatch(r"0([fd])([0-9A-F]+)", text):
        return f"shim::bits<float>(0x{match[2]}u)" if match[1] == "f" else f"shim::bits<double>(0x{match[2]}ull)"
    text = text.replace("%ctaid", "blockIdx").replace("%tid", "threadIdx").replace("%", "r_")
    return re.sub(r"(?<=r_base)(\d+)|(?<=r_[prf])(\d+)|(?<=r_[rf]d)(\d+)", r"[\g<0>]", text)


def value(name: str, flags: list[str], sources: list[str], result: str) -> str:
    ty = TYPES[flags[-1]]
    typed = [f"{ty}({source})" for source in sources]
    if name == "mov" and flags[0][0] == "b":
        is_number = sources[0][0] in "-0123456789"
        return f"shim::bits<std::decay_t<decltype({result})>>({typed[0] if is_number else sources[0]})"
    if name == "setp":
        return f"{typed[0]} {RELATIONS[flags[0]]} {typed[1]}"
    if name == "selp":
        return f"{sources[2]} ? {typed[0]} : {typed[1]}"
    if name == "mad":
        return f"int64_t({typed[0]}) * {sources[1]} + {sources[2]}"
    if name == "cvt":
        return f"{TYPES[flags[-2]]}({ROUNDINGS.get(flags[0], '')}({typed[0]}))"
    if name in INFIX:
        return f"{ty}({typed[0]} {INFIX[name]} {typed[1]})"
    return typed[0] if name in ("mov", "cvta") else f"{FUNCTIONS[name]}({', '.join(typed)})"


def vector_access(name: str, ty: str, operands: str) -> str:
    """A device faults on a vector that is not aligned to its own size."""
    lanes = [operand(lane) for lane in operands[operands.index("{") + 1 : operands.index("}")].split(", ")]
    pairs = [(lane, f"(({ty}*)r_address)[{at}]") for at, lane in enumerate(lanes)]
    moves = [" = ".join(pair if name == "ld" else pair[::-1]) for pair in pairs]
    return f"if (r_address % sizeof({ty}[{len(lanes)}])) __builtin_trap(); " + "; ".join(moves)


def statement(text: str, parameters: list[str]) -> str:
    if text.startswith("@"):
        guard, rest = text[1:].split(" ", 1)
        return f"if ({operand(guard)}) {statement(rest, parameters)}"
    mnemonic, _, rest = text.partition(" ")
    name, *flags = mnemonic.split(".")
    result, *sources = [operand(part) for part in rest.split(", ")]
    if name in ("bra", "ret", "bar"):
        return {"bra": f"goto {result}", "ret": "return", "bar": "shim::barrier()"}[name]
    if {"v2", "v4"} & set(flags):
        return vector_access(name, TYPES[flags[-1]], rest)
    place = f"*({TYPES[flags[-1]]}*)r_address"
    if mnemonic.startswith("ld.param"):
        return f"{result} = *({TYPES[flags[-1]]}*)arguments[{parameters.index(sources[0][1:-1])}]"
    if name in ("ld", "st"):
        return f"{result} = {place}" if name == "ld" else f"{place} = {sources[0]}"
    if name == "atom" and flags[1] == "cas":
        return f"{{ {result} = {place}; if ({result} == {sources[1]}) {place} = {sources[2]}; }}"
    if name == "atom":
        return f"{{ {result} = {place}; {place} = {value(flags[1], flags, [result, sources[1]], result)}; }}"
    return f"{result} = {value(name, flags, sources, result)}"


def declaration(text: str) -> str:
    if match := re.fullmatch(r"\.reg \.(\w+) (.*)", text):
        return f"{TYPES[match[1]]} " + re.sub(r"<(\d+)>", r"[\1 + 1]", match[2].replace("%", "r_"))
    space, _, alignment, ty, array = text.split(" ")
    return f"alignas({alignment}) {'static ' if space == '.shared' else ''}{TYPES[ty[1:]]} {array}"


def translate(ptx: str) -> str:
    lines = ['#include "threads.h"']
    for name, signature, body in re.findall(r"\.entry (\w+)\((.*?)\).*?\{(.*?)\n\}", ptx, re.DOTALL):
        parameters = re.findall(r"\.param \.\w+ (\w+)", signature)
        lines.append(f'extern "C" void call_{name}(void** arguments) {{')
        for line in body.split("\n"):
            text = line.strip().rstrip(";")
            if text:
                is_label = text.endswith(":")
                lines.append(
                    (text if is_label else declaration(text) if text[0] == "." else statement(text, parameters)) + ";"
                )
        lines.append("}")
    return "\n".join(lines)
