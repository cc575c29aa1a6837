from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from diagnostics.analyses.plans import AblationPlan, Group, ImportancePlan, Plan, SweepPlan
from diagnostics.analyses.results import Result
from diagnostics.errors import Refused
from diagnostics.pipelines import Ceilings
from diagnostics.recipe import Param
from projects.jobs.serializers import WorkedSerializer
from projects.runs import analyses
from projects.runs.actions import run_in
from projects.runs.models import Analysis, Pipeline
from projects.teams.routes import Children, One
from projects.web.fields import Typed


class AnalysisSerializer(WorkedSerializer):
    run = serializers.IntegerField(source="run_id")
    kind = serializers.CharField()
    metric = serializers.CharField(source="goal.value.metric.name")
    plan = Typed(Plan)
    result = Typed(Result, allow_null=True)


class NewAnalysisSerializer(serializers.Serializer[object]):
    kind = serializers.ChoiceField(["sweep", "ablation", "importance"])
    knob = serializers.CharField(default="", help_text="For a sweep.")
    values = Typed(tuple[Param, ...], default=(), help_text="For a sweep. By default a wide range.")
    groups = Typed(
        tuple[Group, ...], default=(), help_text="For an ablation. By default each column."
    )


class PipelineSerializer(serializers.Serializer[Pipeline]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    measure = serializers.CharField()
    ceilings = Typed(Ceilings)
    created = serializers.DateTimeField()


class StageSerializer(serializers.Serializer[object]):
    name = serializers.CharField(max_length=200)
    score = serializers.FloatField(required=False)
    run = serializers.IntegerField(required=False, help_text="An id, instead of `score`.")


class NewPipelineSerializer(serializers.Serializer[object]):
    name = serializers.CharField(max_length=120)
    score = serializers.FloatField(required=False, help_text="Of the system as it is.")
    run = serializers.IntegerField(required=False, help_text="An id, instead of `score`.")
    stages = StageSerializer(many=True)
    higher_is_better = serializers.BooleanField(default=True)


class OneAnalysis(One):
    """A sweep, an ablation or a permutation importance, with its result once it is done."""

    queryset = Analysis.objects.select_related("job", "goal")
    serializer_class = AnalysisSerializer


class Analyses(Children):
    """A run's sweeps, ablations and permutation importances. A new one runs in the background."""

    queryset = Analysis.objects.select_related("job", "goal")
    serializer_class = AnalysisSerializer
    parent_field = "run"

    @extend_schema(request=NewAnalysisSerializer, responses={201: AnalysisSerializer})
    def post(self, request: Request, pk: int) -> Response:
        run, sent = self.parent, self.sent(NewAnalysisSerializer)
        plans: dict[str, Plan] = {
            "sweep": SweepPlan(sent["knob"], sent["values"]),
            "ablation": AblationPlan(sent["groups"]),
            "importance": ImportancePlan(),
        }
        return self.created(analyses.start_analysis(run, plans[sent["kind"]], by=self.user))


class Pipelines(Children):
    """Ceiling analyses, from a score for every stage or a run for every stage."""

    queryset = Pipeline.objects.all()
    serializer_class = PipelineSerializer
    parent_field = "project"

    @extend_schema(request=NewPipelineSerializer, responses={201: PipelineSerializer})
    def post(self, request: Request, pk: int) -> Response:
        project, sent = self.parent, self.sent(NewPipelineSerializer)
        names, steps = [stage["name"] for stage in sent["stages"]], [sent, *sent["stages"]]
        if all("run" in step for step in steps):
            first, *runs = (run_in(project, step["run"], field="stages") for step in steps)
            by_run = list(zip(names, runs, strict=True))
            return self.created(
                analyses.add_pipeline_of_runs(project, sent["name"], first, by_run, by=self.user)
            )
        if not all("score" in step for step in steps):
            raise Refused("Give the system and every stage a score, or all a run.", field="stages")
        stages = [(stage["name"], stage["score"]) for stage in sent["stages"]]
        made = analyses.add_pipeline(
            project,
            sent["name"],
            sent["score"],
            stages,
            higher_is_better=sent["higher_is_better"],
            by=self.user,
        )
        return self.created(made)
