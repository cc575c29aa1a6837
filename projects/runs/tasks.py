from dataclasses import replace
from functools import lru_cache

import msgspec

from diagnostics.analyses.ablation import ablate
from diagnostics.analyses.importance import importance
from diagnostics.analyses.plans import AblationPlan, ImportancePlan, SweepPlan
from diagnostics.analyses.results import Result
from diagnostics.analyses.sweep import sweep
from diagnostics.errors import Refused
from diagnostics.experiment import complete_outside, run_experiment
from diagnostics.goal_setting import check_goal
from diagnostics.outside.matching import read_outputs
from diagnostics.progress import between
from projects.datasets.current import current_split
from projects.datasets.models import Dataset
from projects.files import store
from projects.jobs.work import Work
from projects.runs.carrying import Carrier
from projects.runs.models import Analysis, Run
from projects.runs.scoring import adopt, score
from projects.runs.transfer.embeddings import embeddings_of
from projects.teams.models import Goal, Project
from projects.web.outages import outage_behind


def run_and_goal(run_id: int) -> tuple[Run, Goal]:
    run = Run.objects.select_related("project", "goal", "split__dataset").get(pk=run_id)
    split = run.split
    if not split.done:
        raise Refused(f"Its split was not made. {split.error or 'It was cancelled.'}")
    # A run that is tried again may find that the goal has moved on.
    newest = run.project.goal
    return run, newest if newest and split.predicts(newest.value.target) else run.goal


def train(run_id: int, work: Work) -> None:
    run, goal = run_and_goal(run_id)
    split, table = run.split, run.split.dataset.load()
    aim = check_goal(table, run.aim(goal))
    progress = between(work.progress, 0, 0.9)
    with embeddings_of(run.project_id) as memory:
        unread = [*aim.target.columns, *split.plan.not_inputs]
        progress = memory.embed_ahead(table, run.recipe, unread, progress)
        recipe = run.recipe_to_fit()
        trained = run_experiment(
            table, aim, split.load(), recipe, findings=split.findings, progress=progress
        )
    run.embeddings = vars(memory.usage) if run.recipe.features else None
    work.progress(0.9, "Diagnosing")
    evaluation = score(run, goal, table, trained.outputs)
    run.outputs_file = store.keep(trained.outputs.save, ".outputs")
    run.predictor = store.keep(trained.predictor.save, ".predictor")
    with work.committing():
        run.save(update_fields=["outputs_file", "predictor", "embeddings"])
        adopt(evaluation)


def take_in(run_id: int, work: Work) -> None:
    """Reads predictions that were made elsewhere, and scores them as `train` does its own."""
    run, goal = run_and_goal(run_id)
    table, parts, sent = run.split.dataset.load(), run.split.load(), run.delivery
    target, own = check_goal(table, run.aim(goal)).target, list(table.frame.columns)
    with store.local_path(sent.file) as path:
        outputs = read_outputs(path, sent.name, own, target, parts, between(work.progress, 0, 0.3))
    outputs = complete_outside(
        table,
        parts,
        target,
        run.recipe,
        replace(outputs, losses=tuple(it for it in sent.losses if it is not None)),
        run.split.findings,
        between(work.progress, 0.3, 0.7),
    )
    work.progress(0.7, "Diagnosing")
    evaluation = score(run, goal, table, outputs)
    run.outputs_file = store.keep(outputs.save, ".outputs")
    with work.committing():
        run.save(update_fields=["outputs_file"])
        adopt(evaluation)


def rescore(goal_id: int, work: Work) -> None:
    """Scores every finished run under a new goal, from its stored predictions."""
    goal = Goal.objects.select_related("project").get(pk=goal_id)
    if goal != goal.project.goal:
        return  # The newer goal has a job of its own.
    behind = Run.objects.filter(project=goal.project, evaluation__goal__number__lt=goal.number)
    runs = list(behind.select_related("split__dataset", "parent").order_by("split__dataset"))
    load = lru_cache(maxsize=1)(Dataset.load)
    evaluations = []
    for count, run in enumerate(runs):
        work.progress(count / len(runs), f"Scoring run {run.number} under the new goal")
        if not run.split.predicts(goal.value.target):
            kind = "classes" if run.split.target.classes else "a quantity"
            run.why_not_rescored = f"It predicts “{run.split.target.column}”, as {kind}."
            continue
        table = load(run.split.dataset)
        try:
            check_goal(table, run.aim(goal))
        except Refused as refusal:
            run.why_not_rescored = f"Its data does not suit that goal. {refusal.message}"
            continue
        evaluations.append(score(run, goal, table, run.load_outputs()))
    with work.committing():
        Run.objects.bulk_update(runs, ["why_not_rescored"], batch_size=200)
        left = _runs_left(goal.project)
        adopt(*(it for it in evaluations if it.run_id in left))


def carry_over(project_id: int, work: Work) -> None:
    """Scores the stored predictors on the newest split, each as a new run linked to its origin."""
    project = Project.objects.get(pk=project_id)
    split, goal = current_split(project), project.goal
    if split is None or goal is None or not split.done:
        return
    trained = project.runs.filter(origin=None, evaluation__isnull=False)
    earlier = trained.filter(split__number__lt=split.number).exclude(carried__split=split)
    origins = [
        run
        for run in earlier.select_related("split__dataset").order_by("number")
        if run.split.predicts(split.target)
    ]
    carrier, evaluations = Carrier(split, goal), []
    for count, origin in enumerate(origins):
        work.progress(count / len(origins), f"Scoring run {origin.number} on the new dev set")
        try:
            with embeddings_of(project_id):
                evaluations.append(carrier.score(origin))
            origin.why_not_carried = ""
        except Refused as refusal:
            if outage_behind(refusal):
                raise
            origin.why_not_carried = f"Not scored on {split}. {refusal.message}"
    with work.committing():
        Run.objects.bulk_update(origins, ["why_not_carried"], batch_size=200)
        left = _runs_left(project)
        evaluations = [it for it in evaluations if it.run.origin_id in left]
        for number, evaluation in enumerate(evaluations, start=Run.next_number(project)):
            evaluation.run.number = number
            evaluation.run.save()
        adopt(*evaluations)


def _runs_left(project: Project) -> set[int]:
    """The team may have deleted some while the job worked."""
    project.lock()
    return set(project.runs.values_list("pk", flat=True))


def analyse(analysis_id: int, work: Work) -> None:
    analysis = Analysis.objects.select_related("goal", "run__split__dataset").get(pk=analysis_id)
    run, plan = analysis.run, analysis.plan
    data = run.split.dataset.load(), run.aim(analysis.goal), run.split.load()
    result: Result
    with embeddings_of(run.project_id):
        match plan:
            case SweepPlan():
                result = sweep(*data, run.recipe_to_fit(), plan, work.progress)
                analysis.dev_uses = len(plan.values) - 1
            case AblationPlan():
                result = ablate(*data, run.recipe_to_fit(), plan, work.progress)
                analysis.dev_uses = 2 * len(plan.groups) - 1
            case ImportancePlan():
                result = importance(*data, run.load_predictor(), work.progress)
    analysis.stored_result = msgspec.to_builtins(result)
    with work.committing():
        analysis.save(update_fields=["stored_result", "dev_uses"])
