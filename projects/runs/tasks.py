from functools import lru_cache

from diagnostics.errors import Refused
from diagnostics.experiment import run_experiment
from diagnostics.goal import check_goal
from diagnostics.progress import between
from projects.datasets.models import Dataset
from projects.files import store
from projects.jobs.work import Work
from projects.runs.models import Run
from projects.runs.scoring import adopt, score
from projects.teams.models import Goal


def train(run_id: int, work: Work) -> None:
    run = Run.objects.select_related("project", "goal", "split__dataset").get(pk=run_id)
    split = run.split
    if not split.done:
        raise Refused(f"Its split was not made. {split.error or 'It was cancelled.'}")
    # A run that is tried again may find that the goal has moved on.
    newest = run.project.goal
    goal = newest if newest and split.predicts(newest.value.target) else run.goal
    table = split.dataset.load()
    aim = check_goal(table, run.aim(goal))
    progress = between(work.progress, 0, 0.9)
    trained = run_experiment(
        table, aim, split.load(), run.recipe, findings=split.findings, progress=progress
    )
    work.progress(0.9, "Diagnosing")
    evaluation = score(run, goal, table, trained.outputs)
    run.outputs_file = store.keep(trained.outputs.save, ".outputs")
    run.predictor = store.keep(trained.predictor.save, ".predictor")
    with work.committing():
        run.save(update_fields=["outputs_file", "predictor"])
        adopt(evaluation)


def rescore(goal_id: int, work: Work) -> None:
    """Scores every finished run under a new goal, from its stored predictions."""
    goal = Goal.objects.get(pk=goal_id)
    behind = Run.objects.filter(project=goal.project_id, evaluation__goal__number__lt=goal.number)
    runs = list(behind.select_related("split__dataset").order_by("split__dataset"))
    load = lru_cache(maxsize=1)(Dataset.load)
    evaluations = []
    for count, run in enumerate(runs):
        work.progress(count / len(runs), f"Scoring run {run.number} under the new goal")
        if not run.split.predicts(goal.value.target):
            continue
        table = load(run.split.dataset)
        try:
            check_goal(table, run.aim(goal))
        except Refused:
            continue  # Its data lacks a column or a class that this goal needs.
        evaluations.append(score(run, goal, table, run.load_outputs()))
    with work.committing():
        for evaluation in evaluations:
            adopt(evaluation)
