"""String types that the standard library has no class for."""

from typing import Annotated, TypeAlias

from provisor.schema.scalars import StringType


def _normal_mac(text: str) -> str:
    from provisor.schema.formats import normal_mac

    return normal_mac(text)


MacAddress: TypeAlias = Annotated[
    str, StringType(_normal_mac, _normal_mac, expected="a MAC address, such as 00:00:5e:00:53:01")
]
"""Any usual spelling to Terraform; lower case with colons to handlers."""
