#!/usr/bin/env python3
"""Time pipelines that nobody has tuned for, in sylvite and in Halide with the same schedules.

The pipelines come from `fresh_pipelines.py`, or from the files that are named. Each runs at the
sizes that its `estimate`s give, which neither compiler is told, on the same noise. The results
must agree. Times are the best of many runs, and the worst ratios are listed last.
"""

from __future__ import annotations

import argparse
import json
import math
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import halide as hl
import halide_names
import numpy as np
from fresh_pipelines import generate
from halide_apps import best_time, choose_target, keep_freed_memory, start_jit
from to_halide import to_halide

MEAN_TARGET, WORST_TARGET = 0.9, 1.5
WORST_LISTED = 10
# Floats round differently, and then a conversion, a table or a comparison may go the other way.
FLOAT_TOLERANCE = 2e-3
MOST_OUTLIERS = 0.02


class HalideFailed(Exception):
    """There is nothing to compare a pipeline with."""


@dataclass(frozen=True)
class Outcome:
    name: str
    run_ratio: float
    compile_ratio: float
    agrees: bool


def evaluated(extent: Any) -> int:
    """An extent, once the arrays and params that it mentions are set."""
    if isinstance(extent, int):
        return extent
    func = hl.Func()
    func[()] = extent
    return int(func.realize()[()])


def blank(layout: list[tuple[Any, int | None]], dtype: str) -> Any:
    """An array whose axes are the reverse of Halide's, and whose strides are the declared ones."""
    order = sorted(range(len(layout)), key=lambda axis: (layout[axis][1] or math.inf, axis))
    array = np.zeros([evaluated(layout[axis][0]) for axis in reversed(order)], dtype)
    return array.transpose([len(order) - 1 - order.index(axis) for axis in reversed(range(len(order)))])


def fill(array: Any) -> None:
    noise = np.random.default_rng(array.size)
    if array.dtype.kind == "f":
        array[...] = noise.random(array.shape)
    else:
        limits = np.iinfo(array.dtype)
        array[...] = noise.integers(max(limits.min, -4096), min(limits.max, 4095) + 1, array.shape)


def run_halide(source: str, folder: Path, target: Any) -> None:
    """Saves the inputs, the output as `expected.npy` and the times as `halide.json`."""
    names: dict[str, Any] = {}
    exec(to_halide(source), names)  # noqa: S102  The printer's own output is what is measured.
    signature = names["signature"]
    buffers = []
    for name, (array, element) in signature.arrays.items():
        if name != signature.result:
            data = blank(signature.layouts[name], element.dtype)
            fill(data)
            np.save(folder / f"input.{name}.npy", data)
            buffers.append((array, hl.Buffer(data)))
            array.set(buffers[-1][1])
    output, element = signature.arrays[signature.result]
    layout = signature.layouts[signature.result]
    result = blank(layout, element.dtype)
    for dimension, (extent, stride) in enumerate(layout):
        signature.constrain(output.output_buffer(), dimension, stride, extent)
    arguments = buffers + signature.params
    start = time.perf_counter()
    compiled = hl.Pipeline(output).compile_to_callable([each for each, _ in arguments], target)
    compile_ms = (time.perf_counter() - start) * 1e3
    values = [value for _, value in arguments] + [hl.Buffer(result)]
    run_ms, _ = best_time(lambda: compiled(*values), 0.2)
    np.save(folder / "expected.npy", result)
    (folder / "halide.json").write_text(json.dumps({"compile_ms": compile_ms, "run_ms": run_ms}))


def run_sylvite(folder: Path, args: argparse.Namespace) -> dict[str, float]:
    command = [args.sylvite, "run", folder / "pipeline.syl", "--bench", "--json", "--threads", str(args.threads)]
    command += ["--output", folder / "actual.npy", *args.flags.split()]
    for path in sorted(folder.glob("input.*.npy")):
        command += ["--input", f"{path.name.split('.')[1]}={path}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    times: dict[str, float] = json.loads(done.stdout)
    return times


def agree(folder: Path, has_floats: bool) -> bool:
    expected, actual = (np.load(folder / name) for name in ("expected.npy", "actual.npy"))
    if not has_floats:
        return bool(np.array_equal(expected, actual))
    wanted = expected.astype(np.float64)
    slack = FLOAT_TOLERANCE * np.maximum(np.abs(wanted), np.abs(wanted).mean())
    slack += expected.dtype.kind != "f"
    return bool(np.mean(~(np.abs(wanted - actual) <= slack)) <= MOST_OUTLIERS)


def compare(name: str, source: str, folder: Path, target: Any, args: argparse.Namespace) -> Outcome:
    path, kept = folder / "pipeline.syl", folder / "halide.json"
    folder.mkdir(parents=True, exist_ok=True)
    if not (args.reuse and kept.exists() and path.read_text() == source):
        path.write_text(source)
        (folder / "halide.py").write_text(to_halide(source))
        kept.unlink(missing_ok=True)
        # Halide's code can crash, which must not end the comparison.
        child = multiprocessing.get_context("fork").Process(target=run_halide, args=(source, folder, target))
        child.start()
        child.join()
        if child.exitcode:
            raise HalideFailed(f"Halide ended with status {child.exitcode}")
    theirs, ours = json.loads(kept.read_text()), run_sylvite(folder, args)
    run_ratio, compile_ratio = (ours[key] / theirs[key] for key in ("run_ms", "compile_ms"))
    outcome = Outcome(name, run_ratio, compile_ratio, agree(folder, "fast_math" in source))
    verdict = "" if outcome.agrees else "  the results differ"
    print(f"{name:<20}{ours['run_ms']:>9.3f}{theirs['run_ms']:>11.3f}{run_ratio:>7.2f}x{verdict}", flush=True)
    return outcome


def summarize(outcomes: list[Outcome]) -> bool:
    """Says whether the targets are met."""
    worst = sorted(outcomes, key=lambda outcome: -outcome.run_ratio)
    run = math.exp(np.mean([math.log(outcome.run_ratio) for outcome in outcomes]))
    compiles = math.exp(-np.mean([math.log(outcome.compile_ratio) for outcome in outcomes]))
    over = sum(outcome.run_ratio > WORST_TARGET for outcome in outcomes)
    print("the worst:", ", ".join(f"{each.name} {each.run_ratio:.2f}x" for each in worst[:WORST_LISTED]))
    print(
        f"{len(outcomes)} pipelines run in {run:.2f}x Halide's time (the target is {MEAN_TARGET}x), "
        f"{over} of them in over {WORST_TARGET}x, and compile {compiles:.1f}x as fast"
    )
    return run <= MEAN_TARGET and not over and all(outcome.agrees for outcome in outcomes)


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: generated pipelines")
    parser.add_argument("--sylvite", default="sylvite", metavar="PROGRAM")
    parser.add_argument("--flags", default="", help="more for `sylvite run`, such as a back end")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--filter", default="", help="only the names that contain this")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--target", choices=("host", "avx2"), default="host", help="Halide's")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the sources and arrays")
    parser.add_argument("--reuse", action="store_true", help="take Halide's times from `--keep`")
    return parser.parse_args()


def main() -> int:
    args = parse_args()
    os.environ["HL_NUM_THREADS"] = str(args.threads)
    warnings.simplefilter("ignore", RuntimeWarning)  # Halide's, of each literal that `f32` rounds.
    keep_freed_memory()
    target, halide_names.settings["vector_bytes"] = choose_target(args.target)
    start_jit(target)
    cases = [(path.stem, path.read_text()) for path in args.files]
    cases = cases or [generate(args.seed, number) for number in range(args.cases)]
    print(f"{target.to_string()}, {args.threads} thread(s)\n{'pipeline':<20}{'ms':>9}{'Halide ms':>11}")
    outcomes, failures = [], 0
    for name, source in (case for case in cases if args.filter in case[0]):
        with tempfile.TemporaryDirectory() as scratch:
            try:
                outcomes.append(compare(name, source, (args.keep or Path(scratch)) / name, target, args))
            except HalideFailed as error:
                print(f"{name} is left out: {error}", flush=True)
            except RuntimeError as error:
                print(f"{name} failed: {error}", flush=True)
                failures += 1
    return 0 if outcomes and summarize(outcomes) and not failures else 1


if __name__ == "__main__":
    sys.exit(main())
