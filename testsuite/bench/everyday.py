"""Times the pipelines of everyday.syl beside OpenCV and NumPy, on one thread, and checks their outputs."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

SOURCE = Path(__file__).with_name("everyday.syl")
MEAN_TARGET = 0.7
WORST_TARGET = 1.5
WIDTH, HEIGHT = 1280, 720
EDGE = cv2.BORDER_REPLICATE

Array = Any
random = np.random.default_rng(1)


@dataclass
class Job:
    peer: Callable[..., Array]
    inputs: list[Array]
    # The greatest difference that rounding explains.
    tolerance: float = 0.0
    # The arrays that end in a dimension of channels, and yet are not interleaved.
    planar: tuple[str, ...] = ()


def pixels(*channels: int) -> Array:
    return random.integers(0, 256, (HEIGHT, WIDTH, *channels), np.uint8)


def floats(*shape: int) -> Array:
    return random.random(shape, np.float32)


def square(side: int) -> Array:
    return np.ones((side, side), np.uint8)


def sobel(a: Array) -> Array:
    across, down = (cv2.Sobel(a, -1, i, 1 - i, borderType=EDGE) for i in (1, 0))
    return cv2.magnitude(across, down)


def softmax(a: Array) -> Array:
    odds = np.exp(a - a.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


def nearest(points: Array, centres: Array) -> Array:
    return ((centres * centres).sum(1) - 2 * points @ centres.T).argmin(1)


def bell(taps: int) -> Array:
    return cv2.getGaussianKernel(taps, 0, cv2.CV_32F).ravel()


def hamming(queries: Array, known: Array) -> Array:
    return cv2.batchDistance(queries, known, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=1)[1].ravel()


def ripple() -> list[Array]:
    """Where each pixel comes from, in the steps of 1/32 to which OpenCV may round."""
    x, y = np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT))
    places = x + 9 * np.sin(y / 30), y + 9 * np.sin(x / 30)
    return [(np.round(each * 32) / 32).astype(np.float32) for each in places]


def layer_norm(a: Array) -> Array:
    return (a - a.mean(1, keepdims=True)) / np.sqrt(a.var(1, keepdims=True) + np.float32(1e-5))


def jobs() -> dict[str, Job]:
    grey, rgb, other, rgba = pixels(), pixels(3), pixels(3), pixels(4)
    plane = floats(HEIGHT, WIDTH)
    small = rgb[:360, :640].copy()
    nothing: Array = None
    curve = (255 * (np.arange(256) / 255) ** 0.45 + 0.5).astype(np.uint8)
    means = np.array([124, 116, 104], np.float32)
    affine = np.array([[0.875, 0.25, 0], [-0.25, 0.875, 100]])
    inverse = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    # Whole numbers make both ways to measure a distance exact.
    points, centres = np.floor(floats(2000, 64) * 16), np.floor(floats(200, 64) * 16)
    return {
        "grey": Job(lambda a: cv2.cvtColor(a, cv2.COLOR_RGB2GRAY), [rgb], 1),
        "swap_channels": Job(lambda a: cv2.cvtColor(a, cv2.COLOR_RGB2BGR), [rgb]),
        "drop_alpha": Job(lambda a: cv2.cvtColor(a, cv2.COLOR_RGBA2RGB), [rgba]),
        "ycrcb": Job(lambda a: cv2.cvtColor(a, cv2.COLOR_RGB2YCrCb), [rgb], 1),
        "blend": Job(lambda a, b: cv2.addWeighted(a, 0.3, b, 0.7, 0), [rgb, other], 1),
        "gamma": Job(lambda a: cv2.LUT(a, curve), [rgb], 1),
        "standardize": Job(lambda a: (a - means) * np.float32(0.017), [rgb], 1e-5),
        "box5": Job(lambda a: cv2.blur(a, (5, 5), borderType=EDGE), [rgb], 1),
        "gaussian5": Job(lambda a: cv2.GaussianBlur(a, (5, 5), 0), [rgb], 1),
        "sobel": Job(sobel, [plane], 1e-4),
        "filter7": Job(lambda a, k: cv2.filter2D(a, -1, k, borderType=EDGE), [plane, floats(7, 7)], 1e-3),
        "median3": Job(lambda a: cv2.medianBlur(a, 3), [rgb]),
        "dilate5": Job(lambda a: cv2.dilate(a, square(5)), [rgb]),
        "open3": Job(lambda a: cv2.morphologyEx(a, cv2.MORPH_OPEN, square(3)), [grey]),
        "halve": Job(lambda a: cv2.resize(a, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), [rgb], 1),
        "enlarge": Job(lambda a: cv2.resize(a, None, fx=1.5, fy=1.5), [small], 1),
        "warp": Job(
            lambda a: cv2.warpAffine(a, affine, (WIDTH, HEIGHT), flags=inverse, borderMode=EDGE), [plane], 1e-3
        ),
        "flip": Job(lambda a: cv2.flip(a, 1), [rgb]),
        "rotate": Job(lambda a: cv2.rotate(a, cv2.ROTATE_90_CLOCKWISE), [grey]),
        "transpose": Job(cv2.transpose, [plane]),
        "smallest": Job(np.min, [plane]),
        "channel_sums": Job(lambda a: cv2.sumElems(a)[:3], [rgb]),
        "row_energy": Job(lambda a: np.einsum("ij,ij->i", a, a), [plane], 1e-2),
        "column_means": Job(lambda a: a.mean(0), [plane], 1e-5),
        "row_argmax": Job(lambda a: a.argmax(1), [plane]),
        "softmax": Job(softmax, [plane], 1e-7),
        "histogram": Job(lambda a: cv2.calcHist([a], [0], None, [256], [0, 256]).ravel(), [grey]),
        "matrix_vector": Job(np.matmul, [plane, floats(WIDTH)], 1e-2),
        "product": Job(np.matmul, [floats(350, 400), floats(400, 500)], 1e-2),
        "gram": Job(lambda a: a @ a.T, [floats(400, 300)], 1e-2),
        "two_layers": Job(
            lambda a, p, q: np.maximum(a @ p, 0) @ q, [floats(500, 200), floats(200, 300), floats(300, 100)], 0.5
        ),
        "nearest": Job(nearest, [points, centres]),
        "threshold": Job(lambda a: cv2.threshold(a, 127, 255, cv2.THRESH_BINARY)[1], [grey]),
        "colour_matrix": Job(cv2.transform, [floats(HEIGHT, WIDTH, 3), floats(3, 3)], 1e-5),
        "to_planes": Job(lambda a: cv2.dnn.blobFromImage(a, 1 / 255)[0], [rgb], 1e-6, ("out",)),
        "gaussian15": Job(lambda a, k: cv2.sepFilter2D(a, -1, k, k, borderType=EDGE), [plane, bell(15)], 1e-5),
        "box21": Job(lambda a: cv2.blur(a, (21, 21), borderType=EDGE), [grey], 1),
        "laplacian": Job(lambda a: cv2.Laplacian(a, cv2.CV_16S), [rgb]),
        "erode15": Job(lambda a: cv2.erode(a, square(15)), [grey]),
        "double": Job(lambda a: cv2.resize(a, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST), [small]),
        "shrink": Job(lambda a: cv2.resize(a, (WIDTH * 5 // 8, HEIGHT * 5 // 8)), [plane], 1e-3),
        "rotate_colour": Job(lambda a: cv2.rotate(a, cv2.ROTATE_90_CLOCKWISE), [rgb]),
        "integral": Job(lambda a: cv2.integral(a)[1:, 1:], [grey]),
        "deviation": Job(lambda a: cv2.meanStdDev(a)[1][0, 0], [plane], 1e-4),
        "difference": Job(lambda a, b: cv2.norm(a, b, cv2.NORM_L1), [rgb, other]),
        "batched": Job(np.matmul, [random.random((40, 70, 60)), random.random((40, 60, 50))], 1e-9),
        "hamming": Job(hamming, [random.integers(0, 256, (count, 32), np.uint8) for count in (500, 1000)]),
        "add_alpha": Job(lambda a: cv2.cvtColor(a, cv2.COLOR_RGB2RGBA), [rgb]),
        "in_range": Job(lambda a: cv2.inRange(a, np.array([20, 50, 10]), np.array([200, 250, 128])), [rgb]),
        "premultiply": Job(lambda a: cv2.cvtColor(a, cv2.COLOR_RGBA2mRGBA), [rgba], 1),
        "scharr": Job(lambda a: cv2.Scharr(a, cv2.CV_16S, 1, 0), [grey]),
        "box9": Job(lambda a: cv2.blur(a, (9, 9), borderType=EDGE), [floats(HEIGHT, WIDTH, 3)], 1e-5),
        "outline": Job(lambda a: cv2.morphologyEx(a, cv2.MORPH_GRADIENT, square(7)), [rgb]),
        "pyramid_down": Job(cv2.pyrDown, [grey]),
        "quarter": Job(lambda a: cv2.resize(a, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA), [plane], 1e-5),
        "remap": Job(lambda a, u, v: cv2.remap(a, u, v, cv2.INTER_LINEAR, borderMode=EDGE), [rgb, *ripple()], 1),
        "turn_left": Job(lambda a: cv2.rotate(a, cv2.ROTATE_90_COUNTERCLOCKWISE), [grey.astype(np.uint16) * 200]),
        "stretch": Job(lambda a: cv2.normalize(a, nothing, 0, 1, cv2.NORM_MINMAX), [plane], 1e-5),
        "column_argmin": Job(lambda a: a.argmin(0), [plane]),
        "layer_norm": Job(layer_norm, [plane], 1e-3),
        "transposed_product": Job(lambda a, b: a.T @ b, [floats(600, 230), floats(600, 310)], 1e-2),
        "best_match": Job(lambda a, b: (a @ b.T).argmax(1), [np.floor(floats(n, 96) * 16) for n in (700, 900)]),
    }


def peer_ms(job: Job) -> float:
    """The best of at least 10 runs and 0.2 seconds, as `sylvite run --bench` takes."""
    times: list[float] = []
    while len(times) < 10 or sum(times) < 0.2:
        start = time.perf_counter()
        job.peer(*job.inputs)
        times.append(time.perf_counter() - start)
    return min(times) * 1e3


def our_ms(sylvite: str, name: str, job: Job, folder: Path) -> float:
    """Raises ValueError if the run fails or its output is not the peer's."""
    command = [sylvite, "run", str(SOURCE), "--pipeline", name, "--threads", "1", "--bench", "--json"]
    declarations = SOURCE.read_text().split(f"pipeline {name} ")[1].split("\n}")[0]
    for array, shape in re.findall(r"put (\w+): \w+\[([^,]+, [^,\]]+, [^,\]]+)\]", declarations):
        has_pixels = shape.endswith((", n", ", 3", ", 4")) and array not in job.planar
        command += ["--layout", f"{array}={'hwc' if has_pixels else 'chw'}"]
    for position, array in enumerate(job.inputs):
        np.save(folder / f"{position}.npy", array)
        command += ["--input", str(folder / f"{position}.npy")]
    command += ["--output", str(folder / "out.npy")]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise ValueError(done.stderr)
    ours = np.load(folder / "out.npy").astype(np.float64)
    theirs = np.asarray(job.peer(*job.inputs), np.float64)
    if ours.shape != theirs.shape:
        raise ValueError(f"the shape is {ours.shape}, not {theirs.shape}")
    difference = np.abs(ours - theirs).max()
    if not difference <= job.tolerance:
        raise ValueError(f"the output differs by {difference}")
    return float(json.loads(done.stdout)["run_ms"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sylvite", help="the program to measure")
    parser.add_argument("--filter", default="", help="a pattern that the jobs' names must contain")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    print(f"{'job':<18}{'sylvite, ms':>12}{'peer, ms':>12}")
    ratios = []
    failures = 0
    for name, job in jobs().items():
        if not re.search(options.filter, name):
            continue
        try:
            with tempfile.TemporaryDirectory() as folder:
                ours = our_ms(options.sylvite, name, job, Path(folder))
        except ValueError as error:
            print(f"{name:<18}failed: {error}", flush=True)
            failures += 1
            continue
        theirs = peer_ms(job)
        ratios.append(ours / theirs)
        print(f"{name:<18}{ours:>12.3f}{theirs:>12.3f}{ratios[-1]:>8.2f}x", flush=True)
    if not ratios:
        print("no job ran")
        return 1
    mean = statistics.geometric_mean(ratios)
    print(f"geometric mean {mean:.2f}x, at worst {max(ratios):.2f}x")
    print(f"the targets are {MEAN_TARGET}x and {WORST_TARGET}x")
    return int(failures > 0 or mean > MEAN_TARGET or max(ratios) > WORST_TARGET)


if __name__ == "__main__":
    sys.exit(main())
