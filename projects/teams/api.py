from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from projects.teams import actions
from projects.teams.models import Membership, Project, Role
from projects.teams.routes import Children, VisibleRoute


class ProjectSerializer(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = ["id", "name", "about", "created"]
        read_only_fields = ["created"]


class MemberSerializer(serializers.Serializer[object]):
    id = serializers.IntegerField(read_only=True)
    email = serializers.EmailField(max_length=254)
    role = serializers.ChoiceField(Role.choices, default=Role.MEMBER)
    joined = serializers.BooleanField(read_only=True, default=True)
    link = serializers.URLField(
        read_only=True,
        allow_null=True,
        help_text="The one-time link to pass on, for an address that has no verified account "
        "and could not be mailed.",
    )


class Projects(ListModelMixin, VisibleRoute):
    queryset = Project.objects.all()
    serializer_class = ProjectSerializer

    def get(self, request: Request) -> Response:
        """The projects that you are on."""
        return self.list(request)

    @extend_schema(responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        """Make a project, with you as its owner."""
        project = actions.create_project(**self.sent(ProjectSerializer), by=self.user)
        return Response(ProjectSerializer(project).data, status=201)


class Members(Children):
    """A project's team. Only an owner can add to it."""

    queryset = Membership.objects.select_related("user")
    serializer_class = MemberSerializer
    parent_field = "project"

    @extend_schema(responses={201: MemberSerializer})
    def post(self, request: Request, pk: int) -> Response:
        added = actions.add_member(self.parent, **self.sent(MemberSerializer), by=self.user)
        if isinstance(added, Membership):
            return self.created(added)
        invitation = MemberSerializer(added.invitation).data
        return Response({**invitation, "joined": False, "link": added.link}, status=201)


urlpatterns = [
    path("projects/", Projects.as_view()),
    path("projects/<int:pk>/members/", Members.as_view()),
]
