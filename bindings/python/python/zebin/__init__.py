"""Read, check, compare, explain and write zebins, the binaries of Intel GPUs.

    for module in zebin.open("libkernels.so"):
        for kernel in module.kernels:
            print(module.device, kernel.name, kernel.spill_bytes)

Attributes have the names of the `zebin` program's JSON.
"""

from ._native import (
    Error,
    Kernel,
    MalformedError,
    Module,
    NotFoundError,
    NotZebinError,
    check,
    device,
    devices,
    diff,
    open,
    stats,
    write,
)
from ._values import CheckResult, Record

__all__ = [
    "CheckResult",
    "Error",
    "Kernel",
    "MalformedError",
    "Module",
    "NotFoundError",
    "NotZebinError",
    "Record",
    "check",
    "device",
    "devices",
    "diff",
    "open",
    "stats",
    "write",
]
