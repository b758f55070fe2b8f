"""What `random_string` and both kinds of `random_password` have in common."""

import secrets
from collections.abc import Callable
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

import provisor as pv
from random_provider.provider import Drawn

_SPECIAL = "!@#$%&*()-_=+[]{}<>:?"
_MINIMUMS = ("min_upper", "min_lower", "min_numeric", "min_special")
_COUNT = [pv.at_least(0)]


class Recipe(pv.Object):
    length: int = pv.required("How many characters.", validators=[pv.at_least(1), pv.at_least_sum_of(*_MINIMUMS)])
    upper: bool = pv.optional("Whether to use upper-case letters.", default=True)
    lower: bool = pv.optional("Whether to use lower-case letters.", default=True)
    numeric: bool = pv.optional("Whether to use digits.", default=True)
    special: bool = pv.optional(f"Whether to use special characters: `{_SPECIAL}`.", default=True)
    min_upper: int = pv.optional("The least number of upper-case letters.", default=0, validators=_COUNT)
    min_lower: int = pv.optional("The least number of lower-case letters.", default=0, validators=_COUNT)
    min_numeric: int = pv.optional("The least number of digits.", default=0, validators=_COUNT)
    min_special: int = pv.optional("The least number of special characters.", default=0, validators=_COUNT)
    override_special: str | None = pv.optional(
        "The special characters to use instead of the usual ones.", empty_is_null=True
    )

    def validate(self, ctx: pv.Context) -> None:
        if not (self.upper or self.lower or self.special or self.uses_digits()):
            raise pv.Error("No characters to choose from", "Set one of upper, lower, numeric and special to true.")

    def uses_digits(self) -> bool:
        return self.numeric

    def draw(self) -> str:
        classes = [
            (ascii_uppercase, self.upper, self.min_upper),
            (ascii_lowercase, self.lower, self.min_lower),
            (digits, self.numeric, self.min_numeric),
            (self.override_special or _SPECIAL, self.special, self.min_special),
        ]
        allowed = "".join(characters for characters, used, _ in classes if used)
        drawn = [secrets.choice(characters) for characters, _, minimum in classes for _ in range(minimum)]
        drawn += [secrets.choice(allowed) for _ in range(self.length - len(drawn))]
        secrets.SystemRandom().shuffle(drawn)
        return "".join(drawn)


def _following(twin: str) -> Callable[[pv.FieldPlan[Any]], None]:
    def follow(plan: pv.FieldPlan[Any]) -> None:
        if not plan.configured:
            plan.value = plan.get(twin, unknown=pv.UNKNOWN)

    return follow


class Characters(Recipe, Drawn, abstract=True):
    numeric: bool = pv.optional("Whether to use digits.", default=True, modifiers=[_following("number")])
    number: bool = pv.optional(
        "The old name of `numeric`.", default=True, deprecated="Use `numeric`.", modifiers=[_following("numeric")]
    )

    def validate(self, ctx: pv.Context) -> None:
        if {ctx.config.number, ctx.config.numeric} == {True, False}:
            raise pv.Error("number and numeric disagree", "They are one setting. Remove number.", field="number")
        super().validate(ctx)

    def uses_digits(self) -> bool:
        return self.numeric and self.number


def completed(state: dict[str, Any]) -> dict[str, Any]:
    """Old state with every setting: `numeric` came later, and imports once stored nothing but the result."""
    defaults = dict.fromkeys(_MINIMUMS, 0) | dict.fromkeys(("upper", "lower", "number", "special"), True)
    defaults |= {"numeric": state.get("number") is not False, "length": len(state["result"].encode())}
    return state | {name: value for name, value in defaults.items() if state.get(name) is None}
