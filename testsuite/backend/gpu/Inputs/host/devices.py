"""Compiles kernels with each language's own tools, and gives a way to launch them."""

from __future__ import annotations

import ctypes
import importlib.util
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import ptx
from steps import Json, Launch

SHIM = Path(__file__).parent.parent / "shim"


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=sys.stderr)


def on_processor(source: Path, program: str, is_metal: bool) -> Launch:
    """Builds `program` as C++, into the library `SOURCE.so`."""
    cpp, binary = Path(f"{source}.cpp"), Path(f"{source}.so")
    cpp.write_text(program)
    run("clang++-15", "-std=c++17", "-shared", "-fPIC", "-ffp-contract=off", "-w", "-I", SHIM, cpp, "-o", binary)
    library = ctypes.CDLL(str(binary))

    def launch(kernel: Json, grid: list[int], buffers: list[np.ndarray], scalars: list[bytes]) -> None:
        if is_metal and scalars:
            fields = np.dtype([(f"f{at}", f"u{len(scalar)}") for at, scalar in enumerate(scalars)], align=True)
            scalars = [np.array(tuple(int.from_bytes(scalar, "little") for scalar in scalars), fields).tobytes()]
        values: list[Any] = [ctypes.c_void_p(buffer.ctypes.data) for buffer in buffers]
        values += [ctypes.create_string_buffer(scalar) for scalar in scalars]
        addresses = [ctypes.addressof(value) for value in values] + [
            *(ctypes.c_void_p * 2).in_dll(library, "shim_positions")
        ]
        sizes = ((ctypes.c_uint * 3)(*size) for size in (grid, kernel["block"]))
        library.shim_launch(library[f"call_{kernel['name']}"], *sizes, (ctypes.c_void_p * len(addresses))(*addresses))

    return launch


def with_callers(text: str, manifest: Json) -> str:
    caller = 'extern "C" void call_{0}(void** values) {{ shim::invoke({0}, values); }}\n'
    return text + "".join(caller.format(kernel["name"]) for kernel in manifest["kernels"])


def metal(source: Path, manifest: Json) -> Launch:
    return on_processor(source, with_callers(source.read_text(), manifest), is_metal=True)


def nvidia_file(pattern: str) -> Path:
    package = importlib.util.find_spec("nvidia")
    assert package and package.submodule_search_locations
    return next(path for folder in package.submodule_search_locations for path in Path(folder).glob(pattern))


def cuda(source: Path, manifest: Json) -> Launch:
    nvrtc, program = ctypes.CDLL(str(nvidia_file("cuda_nvrtc/lib/libnvrtc.so.*"))), ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.read_bytes(), b"kernels.cu", 0, None, None)
    if nvrtc.nvrtcCompileProgram(program, 2, (ctypes.c_char_p * 2)(b"--gpu-architecture=sm_90", b"--fmad=false")):
        log = ctypes.create_string_buffer(1 << 20)
        nvrtc.nvrtcGetProgramLog(program, log)
        raise SystemExit(log.value.decode())
    return on_processor(source, with_callers('#include "cuda.h"\n' + source.read_text(), manifest), is_metal=False)


def assembly(source: Path, _manifest: Json) -> Launch:
    run(nvidia_file("cuda_nvcc/bin/ptxas"), "-arch=sm_90", source, "-o", f"{source}.cubin")
    return on_processor(source, ptx.translate(source.read_text()), is_metal=False)


def wgsl(source: Path, _manifest: Json) -> Launch:
    import wgpu

    device = wgpu.gpu.request_adapter_sync().request_device_sync()
    shader = device.create_shader_module(code=source.read_text())
    usage = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC

    def launch(kernel: Json, grid: list[int], buffers: list[np.ndarray], scalars: list[bytes]) -> None:
        contents = [buffer.tobytes() for buffer in buffers] + [b"".join(scalars)] * bool(scalars)
        memory = [device.create_buffer_with_data(data=data, usage=usage) for data in contents]
        writes = [buffer["writes"] for buffer in kernel["buffers"]] + [False]
        kinds = ["storage" if is_written else "read-only-storage" for is_written in writes[: len(memory)]]
        slots = [{"binding": at, "visibility": "COMPUTE", "buffer": {"type": kind}} for at, kind in enumerate(kinds)]
        layout = device.create_bind_group_layout(entries=slots)
        stage = {"module": shader, "entry_point": kernel["name"]}
        pipeline = device.create_compute_pipeline(
            layout=device.create_pipeline_layout(bind_group_layouts=[layout]), compute=stage
        )
        entries = [{"binding": at, "resource": {"buffer": buffer}} for at, buffer in enumerate(memory)]
        encoder = device.create_command_encoder()
        work = encoder.begin_compute_pass()
        work.set_pipeline(pipeline)
        work.set_bind_group(0, device.create_bind_group(layout=layout, entries=entries))
        work.dispatch_workgroups(*grid)
        work.end()
        device.queue.submit([encoder.finish()])
        for buffer, copy in zip(buffers, memory):
            buffer[:] = np.frombuffer(device.queue.read_buffer(copy), np.uint8)

    return launch


def glsl(source: Path, manifest: Json) -> Launch:
    binary, shaders = Path(f"{source}.spv"), {}
    for number, kernel in enumerate(manifest["kernels"]):
        run("glslangValidator", "--quiet", "-V", "-S", "comp", f"-DSYLVITE_KERNEL={number}", source, "-o", binary)
        run("spirv-val", "--target-env", "vulkan1.1", binary)
        shaders[kernel["name"]] = binary.read_bytes()
    run("clang-15", "-shared", "-fPIC", SHIM / "vulkan.c", "-lvulkan", "-o", f"{source}.so")
    library = ctypes.CDLL(f"{source}.so")

    def launch(kernel: Json, grid: list[int], buffers: list[np.ndarray], scalars: list[bytes]) -> None:
        bound = buffers + [np.frombuffer(bytearray().join(scalars), np.uint8)] * bool(scalars)
        code, count = shaders[kernel["name"]], len(bound)
        data = (ctypes.c_void_p * count)(*(buffer.ctypes.data for buffer in bound))
        sizes = (ctypes.c_size_t * count)(*(buffer.size for buffer in bound))
        library.dispatch(code, ctypes.c_size_t(len(code)), (ctypes.c_uint * 3)(*grid), count, data, sizes)

    return launch


BY_LANGUAGE = {"cuda": cuda, "ptx": assembly, "metal": metal, "glsl": glsl, "wgsl": wgsl}
