"""Times the README's command on a 12-megapixel photo, beside OpenCV's read, filter and write.

Ours is a whole process, compiling included. OpenCV's leaves out the start of Python.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

EXAMPLES = Path(__file__).parents[2] / "examples"
SIZE = (4000, 3000)
ROUNDS = 5
MOST_TIME, MOST_BYTES = 1.0, 1.25


def photo() -> np.ndarray:
    """Enlarge the example picture, and give it a sensor's grain."""
    picture = np.asarray(cv2.imread(str(EXAMPLES / "picture.png")))
    smooth = cv2.resize(picture, SIZE, interpolation=cv2.INTER_CUBIC)
    grain = np.random.default_rng(1).normal(0, 3, smooth.shape)
    return np.clip(smooth + grain, 0, 255).astype(np.uint8)


def read(path: Path) -> np.ndarray:
    return np.asarray(cv2.imread(str(path)))


def time_opencv(source: Path, result: Path) -> float:
    start = time.perf_counter()
    cv2.imwrite(str(result), cv2.blur(read(source), (5, 5), borderType=cv2.BORDER_REPLICATE))
    return time.perf_counter() - start


def time_ours(sylvite: str, source: Path, result: Path) -> float:
    start = time.perf_counter()
    subprocess.run([sylvite, "run", EXAMPLES / "soften.syl", "--input", source, "--output", result], check=True)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sylvite")
    sylvite = parser.parse_args().sylvite
    pixels, is_met = photo(), True
    print(f"{os.cpu_count()} threads; the best of {ROUNDS}")
    with tempfile.TemporaryDirectory() as folder:
        for extension in ("jpg", "png"):
            source, ours, theirs = (Path(folder, f"{name}.{extension}") for name in ("in", "ours", "theirs"))
            cv2.imwrite(str(source), pixels)
            rounds = [(time_ours(sylvite, source, ours), time_opencv(source, theirs)) for _ in range(ROUNDS)]
            our_time, their_time = np.min(rounds, axis=0)
            # OpenCV rounds the mean, and each JPEG codec rounds in its own way.
            difference = cv2.absdiff(read(ours), read(theirs)).mean()
            assert difference < 1.5, f"the {extension} files differ by {difference:.2f} on average"
            size = ours.stat().st_size / theirs.stat().st_size
            print(
                f"{extension}: {our_time * 1e3:.0f} ms against {their_time * 1e3:.0f} ms, "
                f"{our_time / their_time:.2f}x the time, {size:.2f}x the bytes"
            )
            is_met &= our_time <= MOST_TIME * their_time and size <= MOST_BYTES
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
