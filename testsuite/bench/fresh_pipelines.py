"""Realistic pipelines with sensible schedules, from a seed.

Most are chains of image stages under one of three kinds of schedule. The others are layers,
products and reductions. Every size but a count of channels is known only at run time.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from math import comb
from random import Random

WIDER = {"u8": "u16", "u16": "u32", "i16": "i32", "f32": "f32"}
SIGNED = {"u8": "i16", "u16": "i32", "i16": "i32", "f32": "f32"}
# What stands for white. The noise in an input of 16 bits has 12.
WHITE = {"u8": 255, "u16": 4095, "i16": 4095, "f32": 1.0}


@dataclass
class Stored:
    """A func that is worth storing."""

    name: str
    element: str
    # What its update needs besides vectors.
    update: str | None = None
    # Whether its consumers read far and wide.
    is_global: bool = False


@dataclass
class Chain:
    """An image pipeline so far, which ends in the func `last`."""

    rng: Random
    element: str
    channels: int
    last: str = "edged"
    size: tuple[str, str] = ("width", "height")
    declarations: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    stored: list[Stored] = field(default_factory=list)
    directives: list[str] = field(default_factory=list)
    # The funcs that choose by channel, whose consumers should unroll that.
    mixes_channels: bool = False

    def name(self, stem: str) -> str:
        return f"{stem}{len(self.lines)}"

    def at(self, x: str = "x", y: str = "y", c: str = "c", func: str = "") -> str:
        return f"{func or self.last}({x}, {y}{f', {c}' if self.channels > 1 else ''})"

    def define(self, stem: str, value: str, element: str = "") -> str:
        name = self.name(stem)
        self.lines.append(f"func {self.at(func=name)} = {value}")
        self.last, self.element = name, element or self.element
        return name

    def store(self, *, is_global: bool = False) -> None:
        """Comes before a stage that reads several points of the last."""
        if self.stored and self.stored[-1].name == self.last:
            self.stored[-1].is_global |= is_global
        elif self.last != "edged" or self.rng.random() < 0.3:
            self.stored.append(Stored(self.last, self.element, is_global=is_global))

    def narrowed(self, total: str, weight: int, element: str) -> str:
        if element == "f32":
            return f"({total}) * {1 / weight:.6f}"
        return f"{element}(({total} + {weight // 2}) / {weight})"


def convert(chain: Chain) -> None:
    source = chain.element
    target = chain.rng.choice([each for each in WHITE if each != source])
    value = chain.at()
    if target == "f32":
        value = f"f32({value}) / {WHITE[source]}.0"
    elif source == "f32":
        value = f"{target}(clamp({value}, 0.0, 1.0) * {WHITE[target]}.0 + 0.5)"
    elif source == "u8":
        value = f"{target}({value}) << 4"
    else:
        value = f"u8_sat({value} >> 4)" if target == "u8" else f"{target}_sat({value})"
    chain.define("converted", value, target)


def gain(chain: Chain) -> None:
    element, name, value = chain.element, chain.name("gain"), chain.at()
    if element == "f32":
        chain.declarations.append(f"param {name}: f32 = 1.1")
        curves = [f"{value} * {name} - 0.05", f"sqrt(abs({value}) * {name})", f"1.0 / (1.0 + exp(-{name} * {value}))"]
        curves += [f"pow(max({value}, 0.001), {name})", f"{value} / (abs({value}) + {name})"]
        chain.define("toned", chain.rng.choice(curves))
        return
    chain.declarations.append(f"param {name}: {element} = 150")
    forms = [f"{element}_sat(widening_mul({value}, {name}) >> 7)", f"saturating_sub({value}, {name} / 8)"]
    forms += [f"{element}_sat(rounding_shift_right(widening_mul({value}, {name}), 7))"]
    forms += [f"select({value} > {name}, {value}, {value} / 2)"]
    chain.define("scaled", chain.rng.choice(forms))


def blur(chain: Chain) -> None:
    radius, element = chain.rng.randint(1, 3), chain.element
    taps = [comb(2 * radius, k) for k in range(2 * radius + 1)]
    taps = chain.rng.choice([taps, [1] * len(taps)])
    for axis in chain.rng.sample("xy", 2):
        if axis == "y" or chain.rng.random() < 0.7:
            chain.store()
        read = chain.at(**{axis: f"{axis} + d - {radius}"})
        weight = f"{[float(tap) for tap in taps] if element == 'f32' else taps}[d]"
        total = f"sum({WIDER[element]}({read}) * {weight} for d in 0..{len(taps)})"
        chain.define("blurred", chain.narrowed(total, sum(taps), element))


def convolve(chain: Chain) -> None:
    chain.store()
    size, element, kernel = chain.rng.choice([3, 3, 5, 7]), chain.element, chain.name("kernel")
    weights, total = ("f32", "f32") if element == "f32" else (chain.rng.choice(["i8", "i16"]), "i32")
    axes = chain.name("r")
    chain.declarations.append(f"input {kernel}: {weights}[{size}, {size}]")
    chain.lines.append(f"domain {axes} = (0..{size}, 0..{size})")
    term = f"{total}({chain.at(f'x + {axes}.x - 1', f'y + {axes}.y - 1')}) * {total}({kernel}({axes}.x, {axes}.y))"
    value = f"sum({term})"
    if chain.rng.random() < 0.6:
        name = chain.define("total", f"{total}(0)", total)
        chain.lines.append(f"{chain.at()} += {term}")
        unrolled = chain.rng.choice(["", f".unroll({axes}.x)", f".unroll({axes}.x).unroll({axes}.y)"])
        chain.stored.append(Stored(name, total, unrolled))
        value = chain.at()
    scaled = f"{value} * {2 / size**2:.4f}" if element == "f32" else f"{element}_sat({value} >> 8)"
    chain.define("filtered", scaled, element)


def edges(chain: Chain) -> None:
    chain.store()
    element, wide = chain.element, SIGNED[chain.element]
    across = (
        f"sum(({wide}({chain.at('x + 1', 'y + d')}) - {wide}({chain.at('x - 1', 'y + d')})) for d in [-1, 0, 0, 1])"
    )
    down = f"sum(({wide}({chain.at('x + d', 'y + 1')}) - {wide}({chain.at('x + d', 'y - 1')})) for d in [-1, 0, 0, 1])"
    total = f"abs({across}) + abs({down})"
    chain.define("edges", f"({total}) * 0.25" if element == "f32" else f"{element}_sat(({total}) / 4)")


def rank(chain: Chain) -> None:
    radius, kind = chain.rng.randint(1, 3), chain.rng.choice(["minimum", "maximum", "median"])
    for axis in "yx":
        chain.store()
        a, b, c = (chain.at(**{axis: f"{axis} + {d}"}) for d in (-1, 0, 1))
        window = f"{kind}({chain.at(**{axis: f'{axis} + d'})} for d in -{radius}..={radius})"
        chain.define("ranked", f"max(min({a}, {b}), min(max({a}, {b}), {c}))" if kind == "median" else window)


def shrink(chain: Chain) -> None:
    factor, element = chain.rng.choice([2, 2, 3, 4]), chain.element
    taps = chain.rng.choice([[1] * factor, [1, 3, 3, 1]])
    for axis in "yx":
        if len(taps) > factor or chain.rng.random() < 0.5:
            chain.store()
        terms = [
            f"{WIDER[element]}({chain.at(**{axis: f'{factor} * {axis} + {d}'})}) * {tap}" for d, tap in enumerate(taps)
        ]
        chain.define("shrunk", chain.narrowed(" + ".join(terms), sum(taps), element))
    chain.size = (f"{chain.size[0]} / {factor}", f"{chain.size[1]} / {factor}")


def enlarge(chain: Chain) -> None:
    element, wide = chain.element, WIDER[chain.element]
    for axis in "xy":
        chain.store()
        near, far = (chain.at(**{axis: at}) for at in (f"{axis} / 2", f"{axis} / 2 - 1 + 2 * ({axis} % 2)"))
        if chain.rng.random() < 0.5:
            near, far = (chain.at(**{axis: at}) for at in (f"{axis} / 2", f"({axis} + 1) / 2"))
        chain.define("enlarged", chain.narrowed(f"{wide}({near}) * 3 + {wide}({far})", 4, element))
    chain.size = (f"{chain.size[0]} * 2", chain.size[1])


def resize(chain: Chain) -> None:
    scale, element = chain.name("step"), chain.element
    chain.declarations.append(f"param {scale}: i32 = {chain.rng.randint(150, 380)} in 64..=512")
    for axis in "yx":
        chain.store()
        a, b = (chain.at(**{axis: f"({axis} * {scale}) / 256 + {d}"}) for d in (0, 1))
        part = f"({axis} * {scale}) % 256"
        wide = WIDER[element]
        mixed = f"{element}(({wide}({a}) * {wide}(256 - {part}) + {wide}({b}) * {wide}({part})) >> 8)"
        chain.define("resized", f"lerp({a}, {b}, f32({part}) / 256.0)" if element == "f32" else mixed)


def look_up(chain: Chain) -> None:
    element, table = chain.element, chain.name("curve")
    top = 255 if element == "u8" else 1023
    value = f"sqrt(f32(x) / {top}.0)" if element == "f32" else f"{element}(x * (2 * {top} - x) / {top})"
    chain.lines.append(f"func {table}(x) = {value}")
    chain.directives.append(f"{table}.compute_root()")
    index = f"i32({chain.at()} * 1023.0)" if element == "f32" else f"i32({chain.at()})"
    chain.define("mapped", f"{table}({index if element == 'u8' else f'clamp({index}, 0, {top})'})")


def mix_colours(chain: Chain) -> None:
    if chain.channels == 1:
        gain(chain)
        return
    chain.store()
    element, wide = chain.element, "f32" if chain.element == "f32" else "i32"
    chain.mixes_channels = True
    if chain.rng.random() < 0.5:
        matrix = chain.name("matrix")
        chain.declarations.append(f"input {matrix}: {'f32' if wide == 'f32' else 'i16'}[3, {chain.channels}]")
        total = f"sum({wide}({chain.at(c='k')}) * {wide}({matrix}(k, c)) for k in 0..3)"
        chain.define("mixed", f"{total} * 0.6" if wide == "f32" else f"{element}_sat({total} >> 12)")
        return
    wide = SIGNED[element]
    rows = [
        " + ".join(f"{wide}({chain.at(c=str(k))}) * {chain.rng.randint(-12, 40)}" for k in range(3)) for _ in range(3)
    ]
    rows = [f"({row}) / 64.0" if wide == "f32" else f"{element}_sat(({row} + 32) >> 6)" for row in rows]
    chain.define("mixed", f"mux(c, [{', '.join(rows)}])")


def sharpen(chain: Chain) -> None:
    chain.store()
    before, element, wide = chain.at(), chain.element, SIGNED[chain.element]
    blur(chain)
    detail = f"{wide}({before}) * 2 - {wide}({chain.at()})"
    average = f"rounding_halving_add({before}, rounding_halving_add({before}, {chain.at()}))"
    chain.define("sharp", detail if element == "f32" else chain.rng.choice([f"{element}_sat({detail})", average]))


def best_shift(chain: Chain) -> None:
    chain.store()
    element, axis, count = chain.element, chain.name("r"), chain.rng.choice([4, 8, 16, 40])
    # Where every cost is the greatest of its type, Halide gives 0 and not the domain's start.
    chain.lines.append(f"domain {axis} = 0..{count}")
    cost = f"absd({chain.at()}, {chain.at(f'x + {axis} + 1')})"
    chain.define("nearest", f"{element}(argmin({cost})[0])" + (f" / {count}.0" if element == "f32" else ""))


def warp(chain: Chain) -> None:
    chain.store()
    reach = f"i32({chain.at()} * 4.0)" if chain.element == "f32" else f"i32({chain.at()}) % 4"
    chain.define("warped", chain.at(f"x + clamp({reach}, 0, 3)"))


def reorient(chain: Chain) -> None:
    chain.store(is_global=True)
    chain.define("flipped", chain.at(f"{chain.size[0]} - 1 - x"))


STAGES = [convert, convert, gain, gain, blur, blur, convolve, edges, rank, shrink, enlarge, resize]
STAGES += [look_up, mix_colours, mix_colours, sharpen, best_shift, warp, reorient]
BOUNDARIES = ["repeat_edge(image)"] * 4 + ["mirror_interior(image)", "constant_exterior(image, 0)"]


def schedule_chain(chain: Chain, is_interleaved: bool) -> list[str]:
    rng = chain.rng
    style = rng.choice(["root", "strips", "strips", "tiles", "tiles"])
    is_unrolled = chain.channels > 1 and (is_interleaved or chain.mixes_channels)
    channels = f".reorder(c, x, y).bound(c, 0, {chain.channels}).unroll(c)" if is_unrolled else ""
    lanes = f"lanes({chain.element})" if rng.random() < 0.7 else f"2 * lanes({chain.element})"
    out = {
        "root": f".parallel(y, 8).vectorize(x, {lanes})",
        "strips": f".split(y, yo, yi, {rng.choice([16, 32])}).parallel(yo).vectorize(x, {lanes})",
        "tiles": f".tile(x, y, xo, yo, xi, yi, {rng.choice([128, 256])}, {rng.choice([8, 32])}).vectorize(xi, {lanes})",
    }[style]
    inner = "xo"
    if style == "tiles":
        inner = rng.choice(["xo", "tile"])
        out += ".parallel(yo)" if inner == "xo" else ".fuse(xo, yo, tile).parallel(tile)"
    lines = [f"out{channels}{out}"]
    is_root = style == "root"
    for func in reversed(chain.stored):
        is_root |= func.is_global
        level = f"compute_at(out, {inner})" if style == "tiles" else "store_at(out, yo).compute_at(out, yi)"
        level = "compute_root()" if is_root else level
        # Unrolling needs a constant count, which a choice of channels always has.
        own = ".reorder(c, x, y).unroll(c)" if is_unrolled else ""
        vectors = f".vectorize(x, lanes({func.element}))"
        lines.append(f"{func.name}.{level}{own}{vectors}{'.parallel(y, 8)' if is_root else ''}")
        if func.update is not None:
            lines.append(f"{func.name}.update(0){vectors}{func.update}")
    return lines + chain.directives


def image(rng: Random) -> tuple[list[str], list[str]]:
    element, channels = rng.choice(["u8", "u8", "u16", "i16", "f32"]), rng.choice([1, 1, 3, 3, 4])
    is_interleaved = channels > 1 and rng.random() < 0.6
    chain = Chain(rng, element, channels)
    stages = rng.sample(STAGES, rng.randint(1, 4))
    for stage in stages:
        stage(chain)
    step = f" stride {channels}" if is_interleaved else ""
    depth = "" if channels == 1 else f", {channels}{' stride 1' if is_interleaved else ''}"
    width = rng.choice([1280, 1500, 1920]) * (2 if stages.count(shrink) else 1)
    height = rng.choice([144, 160, 200]) * (2 if stages.count(shrink) else 1)
    lines = [
        f"input image: {element}[width{step} estimate {width}, height estimate {height}{depth}]",
        *chain.declarations,
        f"output out: {chain.element}[{chain.size[0]}{step}, {chain.size[1]}{depth}]",
        f"func edged = {rng.choice(BOUNDARIES)}",
        *chain.lines,
        f"{chain.at(func='out')} = {chain.at()}",
    ]
    return lines, schedule_chain(chain, is_interleaved)


def operands(rng: Random) -> tuple[str, str, str]:
    """The types of two factors and of their sum."""
    return rng.choice([("f32", "f32", "f32"), ("f32", "f32", "f32"), ("i16", "i16", "i32"), ("u8", "i8", "i32")])


def product(rng: Random) -> tuple[list[str], list[str]]:
    left, right, total = operands(rng)
    depth, rows, columns = rng.choice([128, 250]), rng.choice([120, 256]), rng.choice([256, 400])
    vectors, height = rng.choice([(2, 4), (3, 4), (1, 8), (2, 6)])
    lines = [
        f"input a: {left}[depth estimate {depth}, height estimate {rows}]",
        f"input b: {right}[width estimate {columns}, depth]",
        f"output out: {total}[width, height]",
        "domain r = 0..depth",
        f"func total(x, y) = {total}(0)",
        f"total(x, y) += {total}(a(r, y)) * {total}(b(x, r))",
        "out(x, y) = total(x, y)",
    ]
    lanes = f"lanes({total})"
    level, tasks = rng.choice([("xo", "parallel(yo)"), ("tile", "fuse(xo, yo, tile).parallel(tile)")])
    return lines, [
        f"out.tile(x, y, xo, yo, xi, yi, {vectors} * {lanes}, {height}).vectorize(xi, {lanes}).unroll(xi).unroll(yi).{tasks}",
        f"total.compute_at(out, {level}).vectorize(x, {lanes}).unroll(x).unroll(y)",
        f"total.update(0).reorder(x, y, r).vectorize(x, {lanes}).unroll(x).unroll(y){rng.choice(['', '.unroll(r, 2)'])}",
    ]


def layer(rng: Random) -> tuple[list[str], list[str]]:
    left, right, total = operands(rng)
    size, stride = rng.choice([(1, 1), (3, 1), (3, 2), (5, 1)])
    is_depthwise = size > 1 and rng.random() < 0.5
    channels = rng.choice([64, 96]) if is_depthwise else 32
    side = 56 if is_depthwise or size == 1 else 24
    point = f"{stride} * x + r.x - {size // 2}, {stride} * y + r.y - {size // 2}"
    window = f"0..{size}, 0..{size}"
    sample = f"padded({'c' if is_depthwise else 'r.z'}, {point})"
    weight = f"weights(c, r.x, r.y{'' if is_depthwise else ', r.z'})"
    padding = "repeat_edge(image" if rng.random() < 0.3 else "constant_exterior(image, 0"
    finish = "max(total(c, x, y), 0.0)" if total == "f32" else f"{left}_sat(rounding_shift_right(total(c, x, y), 9))"
    lines = [
        f"input image: {left}[depth estimate {channels}, width estimate {side}, height estimate {side}]",
        f"input weights: {right}[depth, {size}, {size}{'' if is_depthwise else ', depth'}]",
        f"input bias: {total}[depth]",
        f"output out: {left}[depth, width / {stride}, height / {stride}]",
        f"func edged = {padding})",
        "func padded(c, x, y) = edged(c, x, y)",
        f"domain r = ({window}{'' if is_depthwise else ', 0..depth'})",
        "func total(c, x, y) = bias(c)",
        f"total(c, x, y) += {total}({sample}) * {total}({weight})",
        f"out(c, x, y) = {finish}",
    ]
    lanes = f"lanes({total})"
    axes = "r.x, r.y" if is_depthwise else "r.z, r.x, r.y"
    axes = "r.x, r.y, r.z" if total == "f32" and not is_depthwise else axes
    return lines, [
        f"out.tile(c, x, co, xo, ci, xi, 2 * {lanes}, 4).vectorize(ci).unroll(xi).parallel(y)",
        f"total.compute_at(out, co).vectorize(c, {lanes}).unroll(c).unroll(x)",
        f"total.update(0).reorder(c, x, {axes}).vectorize(c, {lanes}).unroll(c).unroll(x)",
        f"padded.{rng.choice(['compute_root()', 'compute_at(out, y)'])}.vectorize(c, {lanes})",
    ]


def reduction(rng: Random) -> tuple[list[str], list[str]]:
    element = rng.choice(["u8", "i16", "f32"])
    total = "f32" if element == "f32" else "i32"
    lines = [f"input image: {element}[width estimate {rng.choice([1000, 2048])}, height estimate 300]"]
    value = f"{total}(image(r, y))"
    kind = rng.choice(["rows", "rows", "columns", "histogram", "scan", "transpose", "normalize"])
    if kind == "rows":
        term = rng.choice([value, f"{value} * {value}", f"{value} * {total}(image(r, 0))"])
        lines += [f"output out: {total}[height]", "domain r = 0..width", f"out(y) = {total}(0)", f"out(y) += {term}"]
        factored = [f"let part = out.update(0).split(r, ro, ri, lanes({element})).rfactor(ri, u)"]
        factored += ["part.compute_at(out, y).vectorize(u).update(0).vectorize(u)"]
        return lines, rng.choice([[f"out.update(0).atomic().vectorize(r, lanes({element})).parallel(y)"], factored])
    if kind == "columns":
        lines += [f"output out: {total}[width]", "domain r = 0..height", f"out(x) = {total}(0)"]
        lines += [rng.choice([f"out(x) += {total}(image(x, r))", f"out(x) = max(out(x), {total}(image(x, r)))"])]
        order = rng.choice(["", ".reorder(x, r)"])
        return lines, [
            f"out.vectorize(x, lanes({total})).update(0){order}.vectorize(x, lanes({element}), guard_with_if)"
        ]
    if kind == "histogram":
        bucket = f"clamp(i32(image(r, y){' * 255.0' if element == 'f32' else ''}), 0, 255)"
        lines += ["output out: i32[256, height]", "domain r = 0..width", "func counts(x, y) = 0"]
        lines += [f"counts({bucket}, y) += 1", "out(x, y) = counts(x, y)"]
        return lines, [
            "out.parallel(y).vectorize(x, lanes(i32))",
            "counts.compute_at(out, y).vectorize(x, lanes(i32)).update(0).unscheduled()",
        ]
    if kind == "scan":
        lines += [f"output out: {total}[width, height]", "domain r = 1..height"]
        lines += [f"out(x, y) = {total}(image(x, y))", "out(x, r) += out(x, r - 1)"]
        order = rng.choice(["", ".reorder(x, r)"])
        return lines, [
            f"out.vectorize(x, lanes({total})).update(0){order}.vectorize(x, 2 * lanes({total}), guard_with_if)"
        ]
    if kind == "transpose":
        side = rng.choice([8, 16])
        lines += [f"output out: {element}[height, width]", "func block(x, y) = image(x, y)", "out(x, y) = block(y, x)"]
        tiles = f"out.tile(x, y, xi, yi, {side}, {side}).vectorize(xi).unroll(yi)"
        return lines, [tiles, "block.compute_at(out, x).vectorize(x).unroll(y)"]
    lines += ["output out: f32[width, height]", "domain r = 0..width", "func power(y) = 1.0"]
    lines += ["power(y) += f32(image(r, y)) * f32(image(r, y))", "out(x, y) = f32(image(x, y)) / sqrt(power(y))"]
    return lines, [
        "out.parallel(y).vectorize(x, lanes(f32))",
        "power.compute_at(out, y).update(0).atomic().vectorize(r, 2 * lanes(f32))",
    ]


FAMILIES: list[Callable[[Random], tuple[list[str], list[str]]]] = [*[image] * 7, product, layer, reduction]


def generate(seed: int, number: int) -> tuple[str, str]:
    """The name and the source of one of a seed's pipelines."""
    rng = Random(f"{seed} {number}")
    family = rng.choice(FAMILIES)
    lines, schedule = family(rng)
    # Halide has no strict floats unless it is asked.
    if any("f32" in line for line in lines):
        lines.insert(0, "fast_math")
    lines += ["schedule cpu {", *(f"    {line}" for line in schedule), "}"]
    name = f"{family.__name__}_{seed}_{number}"
    return name, f"pipeline {name} {{\n" + "".join(f"    {line}\n" for line in lines) + "}\n"
