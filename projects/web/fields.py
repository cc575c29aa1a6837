from typing import Any

import msgspec
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers


@extend_schema_field(OpenApiTypes.OBJECT)
class Typed(serializers.Field[Any, Any, Any, Any]):
    """JSON that is checked against one of the science's own types. In a form it comes as text."""

    def __init__(self, shape: Any, **options: Any) -> None:
        super().__init__(**options)
        self.shape = shape

    def to_internal_value(self, data: Any) -> Any:
        try:
            sent = msgspec.json.decode(data) if isinstance(data, str) else data
            value = msgspec.convert(sent, self.shape)
        except msgspec.DecodeError as error:
            raise serializers.ValidationError(str(error)) from error
        _check(sent, msgspec.to_builtins(value))
        return value

    def to_representation(self, value: Any) -> Any:
        return msgspec.to_builtins(value)


def _check(sent: Any, kept: Any) -> None:
    """msgspec drops a misspelt key without a word, and Postgres cannot store a null character."""
    if isinstance(sent, str) and "\0" in sent:
        raise serializers.ValidationError("Null characters are not allowed.")
    if isinstance(sent, list):
        for pair in zip(sent, kept, strict=False):
            _check(*pair)
    elif isinstance(sent, dict):
        for key, value in sent.items():
            if key not in kept:
                raise serializers.ValidationError(
                    f"There is no option “{key}”. The options are {', '.join(kept)}."
                )
            _check([key, value], [key, kept[key]])
