"""A human-level study: closing it, its result, and making that the goal's reference levels."""

from dataclasses import dataclass, replace

import numpy as np
from django.db import transaction

from diagnostics.errors import Refused
from diagnostics.goal import Metric, Reference
from diagnostics.labels import humans
from diagnostics.labels.humans import FEWEST_ANSWERS, Level
from diagnostics.labels.spelling import spell
from projects.accounts.models import User
from projects.runs.actions import evaluation_of
from projects.runs.goals import set_goal
from projects.tallies.labels.models import Kind, Labelling, Question, Reply
from projects.tallies.labels.review import scorer_of
from projects.teams.access import require
from projects.teams.models import Goal


@dataclass(frozen=True)
class Missed:
    question: Question
    predicted: str


@dataclass(frozen=True)
class Study:
    # The goal's, or the error rate where the goal's needs probabilities.
    metric: Metric
    people: list[Level]
    vote: Level | None
    # Rows that people got right and the model did not.
    missed: list[Missed]

    @property
    def levels(self) -> list[Level]:
        return [*self.people, *([self.vote] if self.vote else [])]

    @property
    def best(self) -> Level | None:
        usable = [level for level in self.levels if level.usable]
        return min(reversed(usable), key=lambda it: it.error.value if it.error else 0, default=None)


@transaction.atomic
def close_study(labelling: Labelling, *, by: User) -> None:
    require(by, labelling.project, "edit")
    labelling.project.lock()
    if labelling.kind != Kind.HUMANS:
        raise Refused("Only a human-level study is closed. A review stays open.")
    if not Reply.objects.filter(question__labelling=labelling).exists():
        raise Refused("Nobody has labelled an example yet.")
    labelling.closed = True
    labelling.save(update_fields=["closed"])


def study_of(labelling: Labelling) -> Study:
    if not labelling.closed:
        raise Refused("Only a human-level study that has been closed has a result.")
    run, classes = labelling.run, labelling.classes
    dev, outputs = scorer_of(run).on("dev"), run.load_outputs()
    if dev.metric.kind.needs_probabilities:
        dev = replace(dev, metric=Metric("accuracy"))
    answers: dict[User, dict[int, str]] = {}
    replies = Reply.objects.filter(question__labelling=labelling).select_related("by", "question")
    for reply in replies.defer("question__stored_example"):
        if reply.by:
            answers.setdefault(reply.by, {})[reply.question.row] = reply.label
    everyone, vote = list(answers.values()), None
    if voted := humans.vote(everyone, classes, quorum=2):
        who = f"the team's {'majority vote' if classes else 'median answer'}"
        vote = humans.level_of(who, voted, dev, outputs)
    rows = humans.only_people_got_right(humans.vote(everyone, classes, quorum=1), dev, outputs)
    missed = labelling.questions.filter(row__in=rows).order_by("row")
    said = outputs.predictions.of(np.array(sorted(rows), np.int64)).values
    guesses = [spell(it if classes else float(f"{it:.5g}"), outputs.classes) for it in said]
    return Study(
        dev.metric,
        [humans.level_of(str(user), own, dev, outputs) for user, own in answers.items()],
        vote,
        [Missed(*pair) for pair in zip(missed, guesses, strict=True)],
    )


def why_not_a_reference(labelling: Labelling, study: Study) -> str:
    """Blank if the study's levels can go into the goal."""
    goal, run = labelling.project.goal, labelling.run
    if goal is None or evaluation_of(run).goal != goal:
        return f"{run} has not been scored under the present goal."
    if goal.value.metric != study.metric:
        return (
            f"People give no probabilities, so they have no {goal.value.metric.title}. These "
            "error rates can be reference levels under a metric such as accuracy or F1."
        )
    if study.best is None:
        return f"A level needs {FEWEST_ANSWERS} answers or more, on which the metric is defined."
    return ""


def adopted(labelling: Labelling, goal: Goal) -> bool:
    return any(level.citation == _citation(labelling) for level in goal.value.references)


@transaction.atomic
def adopt_levels(labelling: Labelling, *, by: User) -> Goal:
    """Doing it again replaces this study's levels, and leaves all others."""
    project = labelling.project
    require(by, project, "edit")
    project.lock()
    study = study_of(labelling)
    if reason := why_not_a_reference(labelling, study):
        raise Refused(reason)
    assert project.goal is not None
    goal, citation = project.goal.value, _citation(labelling)
    # Where train comes from another source, dev says nothing of how people would do on it.
    two_sources = labelling.run.split.plan.source is not None
    measured = [
        Reference(
            level.error.value,
            level.who,
            "target" if two_sources else "all",
            citation,
            interval=(level.error.low, level.error.high),
            n=level.answered,
        )
        for level in study.levels
        if level.usable and level.error
    ]
    kept = [level for level in goal.references if level.citation != citation]
    reason = f"Added the levels measured in {str(labelling).lower()}."
    return set_goal(project, replace(goal, references=(*kept, *measured)), reason=reason, by=by)


def _citation(labelling: Labelling) -> str:
    return f"{labelling}, on dev"
