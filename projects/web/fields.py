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
            if isinstance(data, str):
                return msgspec.json.decode(data, type=self.shape)
            return msgspec.convert(data, self.shape)
        except msgspec.DecodeError as error:
            raise serializers.ValidationError(str(error)) from error

    def to_representation(self, value: Any) -> Any:
        return msgspec.to_builtins(value)
