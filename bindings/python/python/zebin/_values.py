"""The plain Python values that the native module returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._native import Kernel


class Record(dict[str, Any]):
    """A JSON object whose keys are also attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class CheckResult(Record):
    """The result of a check. It is true only if the check passed."""

    def __bool__(self) -> bool:
        return bool(self["passed"])


class Code(bytes):
    """Machine code that remembers its kernel, so that `write` can keep its relocations."""

    kernel: Kernel

    def __copy__(self) -> Code:
        return self

    def __deepcopy__(self, memo: dict[int, object]) -> Code:
        return self

    def __reduce__(self) -> tuple[type[bytes], tuple[bytes]]:
        # A kernel cannot be pickled, so only the bytes travel.
        return bytes, (memoryview(self).tobytes(),)
