"""Exact numbers: an `int` when whole, otherwise a `Decimal`."""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, InvalidOperation

from provisor.values.limits import MAX_INTEGER_DIGITS

_MANTISSA_BITS = 512
"""Core holds a number as a binary float of this precision, and stores its shortest decimal form."""
_SAFE_DIGITS, _MOST_DIGITS = 153, 156
"""Every decimal with the first many digits survives that, and every such float is told apart by the second."""


class Rounded(Decimal):
    """The shortest form of a double that core sent. Core itself may hold it to more digits."""

    __slots__ = ()


def exact(number: int | float | str | Decimal) -> int | Decimal:
    """A float is read by its shortest decimal form, which is how core compares it."""
    if isinstance(number, int):
        return number
    try:
        parsed = Decimal(repr(number) if isinstance(number, float) else number)
    except InvalidOperation:
        raise ValueError("expected a number") from None
    if parsed.is_nan():
        raise ValueError("NaN is not a number that Terraform can hold")
    whole = parsed.is_finite() and parsed.adjusted() < MAX_INTEGER_DIGITS
    return int(parsed) if whole and parsed == parsed.to_integral_value() else parsed


def received(number: int | float | str | Decimal) -> int | Decimal:
    """Like `exact`, for a number that core sent."""
    result = exact(number)
    return Rounded(result) if isinstance(number, float) and result != number else result


def may_differ_in_core(value: object) -> bool:
    """Whether core may not recognise its own number when it gets back what it sent.

    It sends a computed fraction as a double if that is exact, and a large number by its shortest form.
    Neither says with what precision core holds it, and core compares by digits that depend on that.
    """
    return type(value) is Rounded or (type(value) is int and abs(value) >= 2**63)


def nearest_double(number: int | float | Decimal) -> float:
    return float(Decimal(number))  # An int would raise beyond the range of a double.


def check_size(number: int | Decimal) -> None:
    if isinstance(number, Decimal) and number.is_finite() and number.adjusted() >= MAX_INTEGER_DIGITS:
        raise ValueError(f"the number has more than {MAX_INTEGER_DIGITS:,} digits")


def storable(number: int | float | str | Decimal) -> int | Decimal:
    """Like `exact`, for a number on its way into state. A fraction is cut to the digits that core keeps."""
    if type(number) is int and number.bit_length() < _MANTISSA_BITS:
        return number
    result = exact(Decimal(number) if isinstance(number, int) else number)
    check_size(result)
    if isinstance(result, int):
        if _as_stored(result) != result:
            raise ValueError(f"Terraform keeps about {_SAFE_DIGITS} significant digits, and would change this number")
        return result
    if result.is_infinite():
        raise ValueError("infinity cannot be stored in state")
    return result if len(result.as_tuple().digits) <= _MOST_DIGITS else exact(_to_digits(result, _SAFE_DIGITS))


def _to_digits(number: int | Decimal, digits: int) -> Decimal:
    return Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX).create_decimal(number)


def _to_mantissa(number: int) -> int:
    unit = 1 << max(0, number.bit_length() - _MANTISSA_BITS)
    whole, rest = divmod(number, unit)
    rounds_up = 2 * rest > unit or (2 * rest == unit and whole % 2 == 1)
    return (whole + rounds_up) * unit


def _as_stored(number: int) -> int:
    held = _to_mantissa(number)
    shortened = (int(_to_digits(held, digits)) for digits in range(_SAFE_DIGITS, _MOST_DIGITS + 1))
    return next((candidate for candidate in shortened if _to_mantissa(candidate) == held), held)
