from typing import Any


class Record(dict[str, Any]):
    """A JSON object whose keys are also attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None
