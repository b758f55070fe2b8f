"""The protobuf classes of tfplugin.proto, each made when it is first used."""

import os
from functools import cache
from typing import Any

from google.protobuf import descriptor_pool, message_factory


def _descriptors() -> Any:
    with open(os.path.join(os.path.dirname(__file__), "tfplugin.desc"), "rb") as file:
        descriptor_set = file.read()
    # The set holds one file, behind a tag and a two-byte length. Parsing it would import descriptor_pb2.
    return descriptor_pool.DescriptorPool().AddSerializedFile(descriptor_set[3:]).message_types_by_name


_DESCRIPTORS = _descriptors()


@cache
def message(name: str) -> Any:
    return message_factory.GetMessageClass(_DESCRIPTORS[name])
