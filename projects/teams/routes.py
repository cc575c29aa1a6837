"""Base classes for API views. Each starts from what the caller may see."""

from functools import cached_property
from typing import Any

from django.db.models import Model, QuerySet
from django.shortcuts import get_object_or_404
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from projects.accounts.requests import Route


class VisibleRoute(Route):
    """`queryset` must have `visible_to`."""

    def get_queryset(self) -> QuerySet[Any]:
        visible: QuerySet[Any] = super().get_queryset().visible_to(self.user)  # type: ignore[attr-defined]
        return visible

    def created(self, made: Model) -> Response:
        # Read again, because its job may have moved on since it was saved.
        return Response(self.get_serializer(self.get_queryset().get(pk=made.pk)).data, status=201)


class One(RetrieveModelMixin, VisibleRoute):
    def get(self, request: Request, pk: int) -> Response:
        return self.retrieve(request)


class Children(ListModelMixin, VisibleRoute):
    """The list at `parents/ID/children/`. Subclasses add `post`."""

    # The name of the children's foreign key to the parent.
    parent_field: str

    @cached_property
    def parent(self) -> Any:
        model: Any = super().get_queryset().model._meta.get_field(self.parent_field).related_model
        return get_object_or_404(model.objects.visible_to(self.user), pk=self.kwargs["pk"])

    def get_queryset(self) -> QuerySet[Any]:
        return super().get_queryset().filter(**{self.parent_field: self.parent})

    def get(self, request: Request, pk: int) -> Response:
        return self.list(request)
