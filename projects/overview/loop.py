"""Where a team is in the loop from data to a deployed model, judged from what it has made."""

from dataclasses import dataclass
from typing import Literal

from django.urls import reverse

from projects.accounts.models import User
from projects.datasets.current import current_dataset, current_split
from projects.datasets.models import Dataset, Split
from projects.reviews.looks import looks_bearing_on
from projects.runs.models import Run
from projects.runs.reports import verdict_for
from projects.runs.standings import best_run
from projects.teams.models import Project

StepName = Literal["data", "goal", "split", "train", "tally", "test", "deploy"]


@dataclass(frozen=True)
class Step:
    name: StepName
    title: str
    # What there is to show for it. Empty until it is done.
    evidence: str
    link: str


@dataclass(frozen=True)
class Loop:
    steps: tuple[Step, ...]
    dataset: Dataset | None
    split: Split | None
    # The top of the run table: the current split, ranked by the current goal.
    best: Run | None

    @property
    def next(self) -> Step | None:
        return next((step for step in self.steps if not step.evidence), None)


def loop_of(project: Project, viewer: User) -> Loop:
    dataset, split, goal = current_dataset(project), current_split(project), project.goal
    leader = best_run(split, goal)
    look = looks_bearing_on(project, split).first()
    tallied = project.runs.filter(tallies__items__marks__isnull=False).exists()
    # Found through the relation, because `serving` is above this app and cannot be imported.
    deployed = Project.objects.filter(pk=project.pk, deployments__isnull=False).exists()

    def tab(name: str) -> str:
        return reverse(name, args=[project.pk])

    at_leader = leader.get_absolute_url() if leader else tab("runs:list")
    steps = [
        Step(
            "data",
            "Data",
            f"{dataset.rows:,} rows" if dataset and dataset.done else "",
            tab("datasets:list"),
        ),
        Step("goal", "Goal", goal.value.metric.kind.title if goal else "", tab("runs:goal")),
        Step(
            "split",
            "Split",
            f"{split.sizes['dev']:,} dev rows" if split and split.done else "",
            split.get_absolute_url() if split else tab("datasets:list"),
        ),
        Step(
            "train",
            "Diagnose",
            (verdict_for(leader, viewer) or str(leader)) if leader else "",
            at_leader,
        ),
        Step("tally", "Tally errors", "tallied" if tallied else "", tab("tallies:list")),
        Step("deploy", "Deploy", "deployed" if deployed else "", f"{at_leader}#deploy"),
    ]
    if leader and not leader.predictor and not deployed:
        steps.pop()  # The best model is not here to deploy.
    if not (split and split.done) or "test" in split.sizes:
        at_look = look.run.get_absolute_url() if look else at_leader
        steps.append(Step("test", "Final test", str(look.run) if look else "", f"{at_look}#test"))
    return Loop(tuple(steps), dataset, split, leader)
