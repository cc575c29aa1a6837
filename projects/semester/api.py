from dataclasses import asdict

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from projects.courses.access import require_change, require_rank
from projects.courses.api import CourseRoute
from projects.semester.roster.actions import Choices, import_roster
from projects.semester.roster.planning import plan_import
from projects.semester.roster.reading import read_roster
from projects.semester.teaming import teams_of
from projects.teams.models import Project


class ImportOptionsSerializer(serializers.Serializer[object]):
    dry_run = serializers.BooleanField(default=False, help_text="Count, and change nothing.")
    drop_absent = serializers.BooleanField(
        default=False, help_text="Drop the students who are not in the file."
    )
    move = serializers.BooleanField(
        default=False, help_text="Move the students whom the file puts in another team."
    )


class RosterUploadSerializer(ImportOptionsSerializer):
    file = serializers.FileField()


class ProblemSerializer(serializers.Serializer[object]):
    line = serializers.IntegerField(allow_null=True)
    message = serializers.CharField()


class ImportedSerializer(serializers.Serializer[object]):
    added = serializers.IntegerField()
    dropped = serializers.IntegerField()
    restored = serializers.IntegerField()
    updated = serializers.IntegerField()
    placed = serializers.IntegerField(help_text="Had no team, and were given one.")
    moved = serializers.IntegerField()
    absent = serializers.IntegerField(help_text="Not in the file, whether dropped or not.")
    problems = ProblemSerializer(many=True)


class TeamSerializer(serializers.Serializer[Project]):
    id = serializers.IntegerField(help_text="Also the id of its project.")
    name = serializers.CharField()
    members = serializers.SerializerMethodField(help_text="Addresses, invited or joined.")

    def get_members(self, team: Project) -> list[str]:
        return [student.email for student in team.students]  # type: ignore[attr-defined]


class RosterImport(CourseRoute):
    serializer_class = RosterUploadSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(parameters=[ImportOptionsSerializer], responses=ImportedSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Import a class list. Repeating it is harmless. Options may also be in the query."""
        require_change(self.user, self.course)
        query = ImportOptionsSerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        sent = self.sent(RosterUploadSerializer)
        wanted = {name for name, given in query.validated_data.items() if given or sent[name]}
        roster = read_roster(sent["file"])
        plan = plan_import(self.course, roster)
        choices = Choices(
            drop={known.email for known in plan.absent if "drop_absent" in wanted},
            move={known.email for known, _ in plan.movable if "move" in wanted},
        )
        if "dry_run" in wanted:
            done = choices.applied_to(plan)
        else:
            done = import_roster(self.course, roster, choices, by=self.user)
        return Response(
            {
                "added": len(done.added),
                "dropped": len(done.absent),
                "restored": len(done.restored),
                "updated": len(done.updated),
                "placed": len(done.placed),
                "moved": len(done.movable),
                "absent": len(plan.absent),
                "problems": [asdict(problem) for problem in done.problems],
            }
        )


class Teams(ListModelMixin, CourseRoute):
    queryset = Project.objects.none()
    serializer_class = TeamSerializer

    def get_queryset(self) -> QuerySet[Project]:
        return teams_of(self.course).filter(pk__in=Project.objects.visible_to(self.user))

    def get(self, request: Request, pk: int) -> Response:
        """The teams that you review. For the course's staff."""
        require_rank(self.user, self.course, "staff")
        return self.list(request)


urlpatterns = [
    path("courses/<int:pk>/roster/", RosterImport.as_view()),
    path("courses/<int:pk>/teams/", Teams.as_view()),
]
