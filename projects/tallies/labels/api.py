from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from diagnostics.estimate import Estimate, PartError
from diagnostics.labels.humans import Level
from diagnostics.labels.weighing import Impact, Pattern
from diagnostics.tallying.examples.example import Example
from projects.datasets.fixing import record_of
from projects.datasets.models import Dataset
from projects.jobs.serializers import WorkedSerializer
from projects.tallies.labels import actions, humans
from projects.tallies.labels.fixing import accept_fixes
from projects.tallies.labels.models import Kind, Labelling
from projects.tallies.labels.review import review_of
from projects.teams.routes import Children, One, VisibleRoute
from projects.web.fields import Typed


class NewLabellingSerializer(serializers.Serializer[object]):
    kind = serializers.ChoiceField(Kind.choices)
    size = serializers.IntegerField(required=False, help_text="In a queue, the suspects.")


class LabellingSerializer(WorkedSerializer):
    run = serializers.IntegerField(source="run_id")
    kind = serializers.ChoiceField(Kind.choices)
    closed = serializers.BooleanField()


class QuestionSerializer(serializers.Serializer[object]):
    number = serializers.IntegerField()
    part = serializers.CharField()
    example = Typed(Example, help_text="When blind, it has no label and no model output.")


class ReplySerializer(serializers.Serializer[object]):
    label = serializers.CharField(  # type: ignore[assignment]
        allow_blank=True, trim_whitespace=False, help_text="Blank for “cannot tell”."
    )
    version = serializers.IntegerField(required=False, help_text="To refuse a stale change.")


class ProposalSerializer(serializers.Serializer[object]):
    number = serializers.IntegerField(source="question.number")
    row = serializers.IntegerField(source="question.row")
    label = serializers.CharField()  # type: ignore[assignment]


class BothScoresSerializer(serializers.Serializer[object]):
    run = serializers.IntegerField(source="run.pk")
    original = Typed(PartError)
    fixed = Typed(PartError)


class WeighedSerializer(serializers.Serializer[object]):
    metric = serializers.CharField()
    wrong_share = Typed(Estimate, help_text="Of the dev labels.")
    impact = Typed(Impact)
    pattern = Typed(Pattern)
    scores = BothScoresSerializer(many=True)


class LabelReviewSerializer(serializers.Serializer[object]):
    reviewed = serializers.IntegerField()
    wrong = serializers.IntegerField()
    sample_left = serializers.IntegerField(help_text="Rows of the random sample with no answer.")
    proposed = ProposalSerializer(many=True)
    disputed = ProposalSerializer(many=True)
    weighed = WeighedSerializer(allow_null=True)


class MissedSerializer(serializers.Serializer[object]):
    row = serializers.IntegerField(source="question.row")
    actual = serializers.CharField(source="question.label")
    predicted = serializers.CharField()


class StudySerializer(serializers.Serializer[object]):
    metric = serializers.CharField(source="metric.name")
    people = serializers.ListField(child=Typed(Level))
    vote = Typed(Level, allow_null=True)
    missed = MissedSerializer(many=True)


class AnsweredLabellingSerializer(LabellingSerializer):
    review = LabelReviewSerializer(allow_null=True)
    study = StudySerializer(allow_null=True, help_text="Null until it is closed.")


class AcceptedFixesSerializer(serializers.Serializer[object]):
    examples = serializers.ListField(child=serializers.IntegerField(), help_text="Their numbers.")


class RecordedFixSerializer(serializers.Serializer[object]):
    version = serializers.IntegerField()
    row = serializers.IntegerField()
    column = serializers.CharField()
    was = serializers.CharField(allow_null=True, help_text="Null for a sealed row.")
    label = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    proposed_by = serializers.CharField(allow_null=True)
    accepted_by = serializers.CharField(allow_null=True)
    accepted = serializers.DateTimeField()


class NewGoalVersionSerializer(serializers.Serializer[object]):
    id = serializers.IntegerField()
    number = serializers.IntegerField()


class LabellingRoute(VisibleRoute):
    queryset = Labelling.objects.select_related("job", "run__split__dataset")
    serializer_class: type[serializers.Serializer] = LabellingSerializer  # type: ignore[type-arg]

    def answered(self, labelling: Labelling) -> Response:
        is_review = labelling.done and labelling.kind != Kind.HUMANS
        review = LabelReviewSerializer(review_of(labelling)).data if is_review else None
        study = StudySerializer(humans.study_of(labelling)).data if labelling.closed else None
        return Response({**LabellingSerializer(labelling).data, "review": review, "study": study})


class Labellings(Children, LabellingRoute):
    """A run's label reviews and human-level studies."""

    parent_field = "run"

    @extend_schema(request=NewLabellingSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Starts a label review, a blind review of test labels, or a human-level study."""
        run = self.parent
        return self.created(
            actions.start_labelling(run, **self.sent(NewLabellingSerializer), by=self.user)
        )


class OneLabelling(One, LabellingRoute):
    """A label review or a human-level study, as far as it has come."""

    @extend_schema(responses=AnsweredLabellingSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return self.answered(self.get_object())


class Questions(LabellingRoute):
    @extend_schema(responses=QuestionSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The examples, in the order to label them."""
        page = self.paginate_queryset(self.get_object().questions.all())
        return self.get_paginated_response(QuestionSerializer(page, many=True).data)


class OwnReply(LabellingRoute):
    """Your own answer on one example."""

    serializer_class = ReplySerializer

    def put(self, request: Request, pk: int, number: int) -> Response:
        question = get_object_or_404(self.get_object().questions, number=number)
        reply = actions.save_reply(question, **self.sent(ReplySerializer), by=self.user)
        return Response(ReplySerializer(reply).data)


class Fixes(LabellingRoute):
    @extend_schema(request=AcceptedFixesSerializer, responses={201: WorkedSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Accepts proposed fixes, and answers with the new version of the dataset."""
        labelling = self.get_object()
        numbers = set(self.sent(AcceptedFixesSerializer)["examples"])
        made = accept_fixes(labelling, numbers, by=self.user)
        return Response(WorkedSerializer(Dataset.objects.get(pk=made.pk)).data, status=201)


class Close(LabellingRoute):
    @extend_schema(request=None, responses=AnsweredLabellingSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Ends a study, and shows its result."""
        labelling = self.get_object()
        humans.close_study(labelling, by=self.user)
        return self.answered(labelling)


class References(LabellingRoute):
    @extend_schema(request=None, responses={201: NewGoalVersionSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Makes a closed study's levels reference levels, and answers with the new goal."""
        goal = humans.adopt_levels(self.get_object(), by=self.user)
        return Response(NewGoalVersionSerializer(goal).data, status=201)


class Record(VisibleRoute):
    queryset = Dataset.objects.all()

    @extend_schema(responses=RecordedFixSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Who changed which label, in this version and those before it."""
        page = self.paginate_queryset(record_of(self.get_object()))
        return self.get_paginated_response(RecordedFixSerializer(page, many=True).data)


urlpatterns = [
    path("runs/<int:pk>/labellings/", Labellings.as_view()),
    path("labellings/<int:pk>/", OneLabelling.as_view()),
    path("labellings/<int:pk>/examples/", Questions.as_view()),
    path("labellings/<int:pk>/answers/<int:number>/", OwnReply.as_view()),
    path("labellings/<int:pk>/fixes/", Fixes.as_view()),
    path("labellings/<int:pk>/close/", Close.as_view()),
    path("labellings/<int:pk>/references/", References.as_view()),
    path("datasets/<int:pk>/fixes/", Record.as_view()),
]
