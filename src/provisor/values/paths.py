"""Where a value sits inside an object."""

from typing import TypeAlias


class Key(str):
    """A step into a map. A plain `str` is a step to an attribute."""

    __slots__ = ()


class Member(int):
    """A step into a set, which core cannot address. A plain `int` is a step into a list."""

    __slots__ = ()


Step: TypeAlias = str | int
Path: TypeAlias = tuple[Step, ...]


def format_path(path: Path) -> str:
    return "".join(map(_format_step, path)).removeprefix(".")


def field_path(path: Path) -> str:
    """`path` without its steps into collections, such as `rules.port`."""
    return ".".join(step for step in path if type(step) is str)


def _format_step(step: Step) -> str:
    if isinstance(step, Key):
        return f'["{step}"]'
    if isinstance(step, Member):
        return "[*]"
    return f"[{step}]" if isinstance(step, int) else f".{step}"


class BadValue(ValueError):
    """A value does not fit its type. Each container that it passes through adds its step."""

    def __init__(self, reason: str, path: Path = ()) -> None:
        super().__init__(reason)
        self.reason, self.path = reason, path

    def __str__(self) -> str:
        return f"{format_path(self.path)}: {self.reason}" if self.path else self.reason


def within(step: Step, error: Exception) -> BadValue:
    if isinstance(error, BadValue):
        return BadValue(error.reason, (step, *error.path))
    return BadValue(str(error), (step,))
