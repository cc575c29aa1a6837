"""The API's OpenAPI description. Anyone may ask for it, and it changes only with the code."""

from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.views import SpectacularAPIView


@cache
def _described() -> Any:
    schema = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    for operations in schema["paths"].values():
        for operation in operations.values():
            # The list of routes shows summaries alone, so each gets its first sentence.
            operation["summary"] = operation.get("description", "").split(". ")[0].rstrip(".")
    return schema


class _Once(SchemaGenerator):
    def get_schema(self, request: Any = None, public: bool = False) -> Any:
        return _described()


class SchemaView(SpectacularAPIView):
    generator_class = _Once
