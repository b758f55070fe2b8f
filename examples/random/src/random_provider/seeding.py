"""Numbers from a `seed`, the same as the Go provider's, so that a seeded result survives being created again.

Go's `math/rand` is the lagged Fibonacci generator y[n] = y[n - 607] + y[n - 273] modulo 2**64. It starts from
a mix of the seed and its own state after 7.8e12 steps. That state is computed here rather than stored.
Nothing here is fit for secrets, and nothing without a seed uses it.
"""

import secrets
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

_LONG_LAG, _SHORT_LAG = 607, 273
_WARM_UP = 7_800_000_000_000
_WORD = 2**64
_LEHMER_MODULUS = 2**31 - 1


def drawer(seed: str | None) -> Callable[[int], int]:
    """A function that draws a number from 0 up to, but not including, its argument."""
    return _Seeded(seed).below if seed else secrets.randbelow


class _Seeded:
    def __init__(self, seed: str) -> None:
        checksum = _crc64(seed.encode())
        signed = checksum - _WORD * (checksum >= _WORD // 2)
        mixed = [word ^ warm for word, warm in zip(_lehmer_words(signed, 20), _warm_words(), strict=True)]
        self._history = deque(_oldest_first(mixed), _LONG_LAG)

    def below(self, limit: int) -> int:
        bits = 31 if limit < 2**31 else 63
        while True:
            self._history.append((self._history[0] + self._history[-_SHORT_LAG]) % _WORD)
            drawn = self._history[-1] % 2**63 >> (63 - bits)
            if drawn < 2**bits - 2**bits % limit:  # Beyond that, some results would be likelier than others.
                return drawn % limit


def _crc64(data: bytes) -> int:
    """With the ISO polynomial."""
    remainder = _WORD - 1
    for byte in data:
        remainder ^= byte
        for _ in range(8):
            remainder = remainder >> 1 ^ 0xD800000000000000 * (remainder & 1)
    return remainder ^ (_WORD - 1)


def _lehmer(seed: int) -> Iterator[int]:
    value = seed % _LEHMER_MODULUS or 89_482_311
    while True:
        value = value * 48_271 % _LEHMER_MODULUS
        yield value


def _lehmer_words(seed: int, shift: int) -> list[int]:
    values = islice(_lehmer(seed), 20, None)
    return [(next(values) << 2 * shift ^ next(values) << shift ^ next(values)) % _WORD for _ in range(_LONG_LAG)]


def _slot(step: int) -> int:
    """Go keeps the last 607 values in a ring, which it fills backwards."""
    return (_LONG_LAG - _SHORT_LAG - 1 - step) % _LONG_LAG


def _oldest_first(ring: list[int]) -> list[int]:
    return [ring[_slot(step)] for step in range(_LONG_LAG)]


@cache
def _warm_words() -> list[int]:
    """The ring after the warm-up. As x**n modulo the recurrence's polynomial gives y[n], squaring skips ahead."""
    start = _oldest_first(_lehmer_words(1, 10))
    power = [1]
    for bit in f"{_WARM_UP:b}":
        power = _reduced([0] * int(bit) + _squared(power))
    ring = [0] * _LONG_LAG
    for step in range(_WARM_UP, _WARM_UP + _LONG_LAG):
        ring[_slot(step)] = sum(map(int.__mul__, power, start)) % _WORD
        power = _reduced([0, *power])
    return ring


def _squared(polynomial: list[int]) -> list[int]:
    """As one multiplication of long integers, with each coefficient in a slot too wide to overflow."""
    width = 18
    packed = int.from_bytes(b"".join(term.to_bytes(width, "little") for term in polynomial), "little")
    square = (packed * packed).to_bytes(2 * width * len(polynomial), "little")
    return [int.from_bytes(square[at : at + 8], "little") for at in range(0, len(square), width)]


def _reduced(polynomial: list[int]) -> list[int]:
    while len(polynomial) > _LONG_LAG:
        top = polynomial.pop()
        for lag in (_SHORT_LAG, _LONG_LAG):
            polynomial[-lag] = (polynomial[-lag] + top) % _WORD
    return polynomial
