"""Runs emitted kernels by their manifests, and compares the outputs with the expected ones."""

from __future__ import annotations

import argparse
import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from devices import BY_LANGUAGE
from steps import Host, Json, in_words


def bind(manifest: Json, arrays: list[np.ndarray], params: list[float]) -> dict[str, Any]:
    """Each buffer is followed by its extents and strides, and the params come last."""
    values: list[Any] = []
    for array in arrays:
        extents = array.shape[::-1]
        values.append(in_words(array))
        values += [size for at, extent in enumerate(extents) for size in (extent, math.prod(extents[:at]))]
    arguments = zip(manifest["arguments"], values + params, strict=True)
    return {
        argument["name"]: int(value) if isinstance(value, float) and argument["type"][0] == "i" else value
        for argument, value in arguments
    }


def check(source: Path, inputs: list[np.ndarray], expected: np.ndarray, params: list[float], tolerance: float) -> None:
    manifest = json.loads(Path(f"{source}.json").read_text())
    values = bind(manifest, [*inputs, np.full_like(expected, 7)], params)
    output = [value for value in values.values() if isinstance(value, np.ndarray)][-1]
    Host(manifest, values, BY_LANGUAGE[manifest["language"]](source, manifest)).run(manifest["steps"])
    actual = output[: expected.nbytes].view(expected.dtype).reshape(expected.shape)
    if tolerance:
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance, err_msg=manifest["language"])
    else:
        np.testing.assert_array_equal(actual, expected, err_msg=manifest["language"])
    print(f"{manifest['language']} agrees")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path, help="each has its manifest beside it")
    parser.add_argument("--input", action="append", default=[], type=np.load)
    parser.add_argument("--expect", required=True, type=np.load, help="the one output")
    parser.add_argument("--param", action="append", default=[], type=float)
    parser.add_argument("--tolerance", default=0.0, type=float)
    args = parser.parse_args()
    for source in args.sources:
        check(source, args.input, args.expect, args.param, args.tolerance)


if __name__ == "__main__":
    main()
