#!/usr/bin/env python3
"""Print a pipeline and its schedule for Halide's Python API.

It reads the part of the language that the benchmarks use: one pipeline with one schedule, a
statement to a line, and helpers that are one expression. Loops that a schedule splits off a
reduction have names that start with `r`. The result imports `halide_names`, and leaves the
pipeline in `signature`.
"""

from __future__ import annotations

import ast
import builtins
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import halide_names

# Python's `is` binds as loosely as a range does.
SPELLINGS = [
    (r"\.\.=", " is not "),
    (r"\.\.", " is "),
    (r"&&", " and "),
    (r"\|\|", " or "),
    (r"!(?!=)", "~"),
    (r"\|([a-z_, ]+)\|", r"lambda \1:"),
    (r"\.in\(", ".in_("),
]
SIGNATURE = re.compile(r"(input|output) (\w+): (\w+)(?:\[(.*)\])?")
DIMENSION = re.compile(r"(.*?)(?: stride (\d+))?(?: estimate (\d+))?")
DEFINITION = re.compile(r"(func )?(\w+(?:\[[^\]]*\])?)(\(.*?\))? ([-+*]?=) (.*?)(?: where (.*))?")


def call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name), list(arguments), [])


class Operators(ast.NodeTransformer):
    """Replaces the operators that mean something else in Python."""

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        operator = ast.BitAnd() if isinstance(node.op, ast.And) else ast.BitOr()
        result: ast.expr = self.visit(node.values[0])
        for value in node.values[1:]:
            result = ast.BinOp(result, operator, self.visit(value))
        return result

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        return call("divide", node.left, node.right) if isinstance(node.op, ast.Div) else node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        end = node.comparators[0]
        if isinstance(node.ops[0], ast.IsNot):
            return call("Span", node.left, ast.BinOp(end, ast.Add(), ast.Constant(1)))
        return call("Span", node.left, end) if isinstance(node.ops[0], ast.Is) else node


def expression(text: str) -> str:
    for pattern, replacement in SPELLINGS:
        text = re.sub(pattern, replacement, text)
    return ast.unparse(Operators().visit(ast.parse(text.strip(), mode="eval")))


def statements(source: str) -> Iterator[str]:
    """The lines without comments, joined where a bracket is open or a chain goes on."""
    pending = ""
    for line in re.sub(r"\n\s*(?=\.\w)", "", re.sub(r"//.*", "", source)).splitlines():
        pending = f"{pending} {line.strip()}".strip()
        if pending and sum(map(pending.count, "([")) == sum(map(pending.count, ")]")):
            yield pending
            pending = ""


def array(kind: str, name: str, element: str, shape: str | None, known: set[str]) -> Iterator[str]:
    yield f"{name} = signature.{kind}({name!r}, {element}, {len(shape.split(',')) if shape else 0})"
    for position, text in enumerate(shape.split(",") if shape else []):
        parts = DIMENSION.fullmatch(text.strip())
        assert parts
        extent, stride, estimate = parts.groups()
        if extent.isidentifier() and extent not in known:
            known.add(extent)
            yield f"{extent} = signature.bind({name!r}, {position}, {stride}, {estimate})"
        else:
            yield f"signature.fix({name!r}, {position}, {stride}, {expression(extent)})"


def definition(parts: re.Match[str]) -> Iterator[str]:
    declares, name, point, operator, value, condition = parts.groups()
    if declares and "[" in name:
        yield f"{name.split('[')[0]} = globals().get({name.split('[')[0]!r}, {{}})"
    if declares and not point:
        yield f"{name} = named({expression(value)})"
        return
    if declares:
        yield f"{name} = Func({re.sub(r'[^a-z0-9]', '_', name)!r})"
    if condition:
        raise ValueError("a `where` must be on its domain")
    yield f"{name}[{expression(point or '()')}] {operator} {expression(value)}"


def translated(line: str, known: set[str]) -> Iterator[str]:
    if parts := SIGNATURE.fullmatch(line):
        kind, name, element, shape = parts.groups()
        yield from array(kind, name, element, shape, known)
    elif parts := re.fullmatch(r"param (\w+): (\w+) = (\S+)(?: in (.*))?", line):
        name, element, value, limits = parts.groups()
        known.add(name)
        yield f"{name} = signature.param({name!r}, {element}, {value}, {limits and expression(limits)})"
    elif parts := re.fullmatch(r"(?:let|const) (\w+|\(.*?\))(?:: \w+)? = (.*)", line):
        known.add(parts[1])
        yield f"{parts[1]} = {expression(parts[2])}"
    elif parts := re.fullmatch(r"fn (\w+)\((.*?)\) = (.*)", line):
        yield f"{parts[1]} = lambda {parts[2]}: {expression(parts[3])}"
    elif parts := re.fullmatch(r"domain (\w+) = (.*?)(?: where (.*))?", line):
        yield f"{parts[1]} = domain({parts[1]!r}, {expression(parts[2])})"
        if parts[3]:
            yield f"restrict({parts[1]}, {expression(parts[3])})"
    elif parts := DEFINITION.fullmatch(line):
        yield from definition(parts)
    elif line != "fast_math":
        yield expression(line)


def to_halide(source: str) -> str:
    lines: list[str] = []
    blocks: list[bool] = []
    known: set[str] = set()
    for line in statements(source):
        indent = "    " * sum(blocks)
        if loop := re.fullmatch(r"for (\w+) in (.*) \{", line):
            lines.append(f"{indent}for {loop[1]} in {expression(loop[2])}:")
            blocks.append(True)
        elif line.endswith("{"):
            blocks.append(False)
        elif line == "}":
            blocks.pop()
        else:
            lines += [indent + text for text in translated(line, known)]
    body = "\n".join(lines)
    nodes = list(ast.walk(ast.parse(body)))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    # A name that a comprehension or a helper binds may be a variable elsewhere.
    free = {name.id for name in names} - bound | {"x", "y", "c"}
    free -= {"signature", *dir(halide_names), *dir(builtins)}
    variables = [f"{name} = {'RVar' if name[0] == 'r' else 'Var'}({name!r})" for name in sorted(free)]
    return "\n".join(["from halide_names import *", "signature = Signature()", *variables, body, ""])


if __name__ == "__main__":
    print(to_halide(Path(sys.argv[1]).read_text()), end="")
