"""Compiles programs with IREE, and runs them on its runtime.

Install: pip install -r iree.txt
Options: `target` is llvm-cpu (the default), vmvx or vulkan, which needs a Vulkan driver.

To repeat a run with IREE's own tools, give iree-compile FLAGS and the target's flags, and give
iree-run-module the target's driver as --device.
"""

import ctypes
import re
import sys
from collections.abc import Callable
from importlib import metadata
from typing import Any

import iree.runtime as runtime
import numpy as np
from iree.compiler import api

VERSION = f"IREE {metadata.version('iree-base-compiler')}"

FLAGS = [
    "--iree-input-type=stablehlo",
    "--iree-input-demote-f64-to-f32=false",
    "--iree-input-demote-i64-to-i32=false",
]

# Each target's driver and flags.
TARGETS = {
    "llvm-cpu": (
        "local-task",
        [
            "--iree-hal-target-device=local",
            "--iree-hal-local-target-device-backends=llvm-cpu",
            "--iree-llvmcpu-target-cpu=host",
        ],
    ),
    "vmvx": (
        "local-task",
        ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=vmvx"],
    ),
    "vulkan": ("vulkan", ["--iree-hal-target-device=vulkan"]),
}

UNSUPPORTED = re.compile(
    r"failed to legalize|failed to convert SPIR-V type|unsupported|unimplemented"
    r"|not (yet )?(supported|implemented)",
    re.IGNORECASE,
)

ELEMENT_TYPES = {
    "bool": runtime.HalElementType.BOOL_8,
    "int8": runtime.HalElementType.INT_8,
    "int16": runtime.HalElementType.INT_16,
    "int32": runtime.HalElementType.INT_32,
    "int64": runtime.HalElementType.INT_64,
    "uint8": runtime.HalElementType.UINT_8,
    "uint16": runtime.HalElementType.UINT_16,
    "uint32": runtime.HalElementType.UINT_32,
    "uint64": runtime.HalElementType.UINT_64,
    "float16": runtime.HalElementType.FLOAT_16,
    "bfloat16": runtime.HalElementType.BFLOAT_16,
    "float32": runtime.HalElementType.FLOAT_32,
    "float64": runtime.HalElementType.FLOAT_64,
    "complex64": runtime.HalElementType.COMPLEX_64,
    "complex128": runtime.HalElementType.COMPLEX_128,
}

# From the compiler's C API.
ERROR = 2
DiagnosticCallback = ctypes.CFUNCTYPE(
    None, ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p
)


def compile(program: Any) -> Callable[..., list[Any]]:
    target = program.options.get("target", "llvm-cpu")
    if target not in TARGETS:
        raise ValueError(f"the target is {target!r}, not one of {', '.join(TARGETS)}")
    for array in program.inputs + program.outputs:
        if array.dtype.name not in ELEMENT_TYPES:
            raise NotImplementedError(f"this adapter passes no arrays of {array.dtype.name}")
    driver, target_flags = TARGETS[target]
    binary = build(program.text, FLAGS + target_flags)

    device = runtime.get_device(driver)
    instance = runtime.VmInstance()
    module = runtime.VmModule.copy_buffer(instance, binary)
    context = runtime.VmContext(instance, [runtime.create_hal_module(instance, device), module])
    function = module.lookup_function("main") or module.lookup_function(module.function_names[0])

    def run(*arrays: Any) -> list[Any]:
        inputs = runtime.VmVariantList(len(arrays))
        for array in arrays:
            inputs.push_ref(upload(device, array))
        outputs = runtime.VmVariantList(len(program.outputs))
        context.invoke(function, inputs, outputs)
        views = [outputs.get_as_object(i, runtime.HalBufferView) for i in range(len(outputs))]
        return [
            download(device, view, declared.dtype)
            for view, declared in zip(views, program.outputs, strict=True)
        ]

    return run


def build(text: str, flags: list[str]) -> bytes:
    """Gives what iree-compile would, without starting a process."""
    errors = []

    def report(severity: int, message: int, size: int, _: int) -> None:
        diagnostic = ctypes.string_at(message, size).decode(errors="replace")
        if severity == ERROR:
            errors.append(diagnostic)
        else:  # As iree-compile would.
            print(diagnostic, file=sys.stderr)

    callback = DiagnosticCallback(report)
    with api.Session() as session, api.Output.open_membuffer() as output:
        session.set_flags(*flags)
        invocation = session.invocation()
        # Python wraps this C call nowhere, and a handler on session.context leaks the context.
        api.ctypes_dl._dylib.ireeCompilerInvocationEnableCallbackDiagnostics(
            ctypes.c_void_p(invocation._inv_p), 0, callback, None
        )
        source = api.Source.wrap_buffer(session, text.encode() + b"\0")
        try:
            if invocation.parse_source(source) and invocation.execute():
                invocation.output_vm_bytecode(output)
                return bytes(output.map_memory())
        except ValueError as error:
            errors.append(str(error))

    cause = errors[0] if errors else "compilation failed with no diagnostic"
    cause = re.sub(r"\A\S+:\d+: ", "", cause)  # The location.
    cause = cause.replace("marked illegal: ", "marked illegal:\n")  # The whole op follows.
    kind = NotImplementedError if UNSUPPORTED.search(cause.partition("\n")[0]) else RuntimeError
    raise kind(cause)


def upload(device: Any, array: Any) -> Any:
    # As bytes, since Python's buffer protocol has no bf16.
    buffer = device.allocator.allocate_buffer_copy(
        runtime.MemoryType.DEVICE_LOCAL,
        runtime.BufferUsage.DEFAULT,
        device,
        array.reshape(-1).view(np.uint8),
    )
    return runtime.HalBufferView(buffer, array.shape, ELEMENT_TYPES[array.dtype.name])


def download(device: Any, view: Any, dtype: Any) -> Any:
    # IREE's plain integers have no sign, so they may stand for unsigned ones.
    allowed = [ELEMENT_TYPES[dtype.name], ELEMENT_TYPES[dtype.name.removeprefix("u")]]
    if view.element_type not in allowed:
        found = runtime.HalElementType(view.element_type).name
        raise TypeError(f"a result declared as {dtype} came back as {found}")
    if view.byte_length == 0:
        return np.empty(view.shape, dtype)

    # Not DeviceArray.to_host, which has Vulkan import an array that is too loosely aligned for it.
    source = view.get_buffer()
    staging = device.allocator.allocate_buffer(
        runtime.MemoryType.HOST_LOCAL | runtime.MemoryType.DEVICE_VISIBLE,
        runtime.BufferUsage.TRANSFER_TARGET | runtime.BufferUsage.MAPPING_SCOPED,
        source.byte_length(),
    )
    copied = device.create_semaphore(0)
    device.queue_copy(source, staging, [], [(copied, 1)])
    copied.wait(1)
    data = staging.map().asarray([view.byte_length], np.dtype(np.uint8))
    return data.copy().view(dtype).reshape(view.shape)
