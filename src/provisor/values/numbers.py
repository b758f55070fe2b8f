"""Exact numbers: an `int` when whole, otherwise a `Decimal`."""

from decimal import Decimal, InvalidOperation

from provisor.values.limits import MAX_INTEGER_DIGITS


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


def storable(number: int | float | str | Decimal) -> int | Decimal:
    """Like `exact`, for a number on its way into state, where JSON has no infinity."""
    result = exact(number)
    if isinstance(result, int):
        return int(result)
    if result.is_infinite():
        raise ValueError("infinity cannot be stored in state")
    return result
