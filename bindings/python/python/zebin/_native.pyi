from collections.abc import Sequence
from os import PathLike
from typing import Any, TypeAlias, final

from ._values import CheckResult, Record

_Source: TypeAlias = str | PathLike[str] | bytes | bytearray | memoryview | Module
_Names: TypeAlias = str | Sequence[str] | None

class Error(ValueError): ...
class NotZebinError(Error): ...
class MalformedError(Error): ...
class NotFoundError(Error): ...

@final
class Kernel:
    name: str
    id: str
    demangled: str
    demangled_name: str
    simd: int
    grf: int
    code_bytes: int
    slm_bytes: int
    private_bytes: int
    spill_bytes: int
    stack_bytes: int
    real_spill_bytes: int
    scratch_bytes: list[int]
    private_buffer_bytes: int
    payload_bytes: int
    per_thread_bytes: int
    argument_count: int
    barriers: int
    has_printf_calls: bool
    has_indirect_calls: bool
    invalid_kernel: str | None
    needs_printf_buffer: bool
    needs_assert_buffer: bool
    needs_sync_buffer: bool
    needs_ray_tracing: bool
    needs_implicit_args: bool
    code: bytes
    signature: Record
    def to_dict(self) -> dict[str, Any]: ...

@final
class Module:
    location: str
    file: str
    offset: int
    compressed: bool
    member: str | None
    device: str
    ip_version: str | None
    producer: str
    bits: int
    zeinfo_version: str | None
    iab_version: int | None
    build_options: str | None
    spirv_target: str | None
    spec_constants: Record
    host_access: Record
    kernels: list[Kernel]
    functions: list[Kernel]
    zeinfo: dict[str, Any]
    def to_dict(self) -> dict[str, Any]: ...
    def __bytes__(self) -> _Bytes: ...
    bytes: Record

_Bytes: TypeAlias = bytes

def open(source: _Source, *, device: _Names = None, kernel: _Names = None) -> list[Module]: ...
def check(
    source: _Source,
    *,
    device: _Names = None,
    api: str = "level-zero",
    driver: str | None = None,
    max_spill: int | None = None,
    max_private: int | None = None,
    max_slm: int | None = None,
    expect_kernel: _Names = None,
    try_compile: bool = False,
    code: bool = False,
) -> CheckResult: ...
def diff(
    old: _Source,
    new: _Source,
    *,
    device: _Names = None,
    kernel: _Names = None,
    api: str = "level-zero",
    driver: str | None = None,
) -> Record: ...
def stats(
    source: _Source,
    *,
    device: _Names = None,
    kernel: _Names = None,
    group_size: int | None = None,
    dot: bool = False,
) -> Record: ...
def device(name: str) -> Record: ...
def devices(query: str | None = None) -> list[Record]: ...
def write(
    device: str,
    code: dict[str, bytes],
    zeinfo: dict[str, Any],
    *,
    base: Module | None = None,
    iab_version: int | None = ...,
    sections: dict[str, bytes] = ...,
) -> bytes: ...
