"""Fills a stack's database with a course in mid-semester, by copying one real project's rows.

Run with the stack's environment: `python -m benchmarks.rivals.large_course PROJECT RUNS...`,
with a count of runs for each team. It prints the paths of the pages to time.
"""

import copy
import json
import random
import sys
from datetime import timedelta

import django


def clone(row, **changes):
    twin = copy.copy(row)
    twin.pk, twin._state.adding = None, True
    for name, value in changes.items():
        setattr(twin, name, value)
    return twin


def saved(row, **changes):
    (twin := clone(row, **changes)).save()
    return twin


def fill(source_id: int, counts: list[int]) -> dict[str, str]:
    from django.utils import timezone

    from projects.courses.actions import Setup, create_course
    from projects.reviews.planning import start_plan
    from projects.teams.models import Project

    source, chance = Project.objects.get(pk=source_id), random.Random(0)
    teacher = source.memberships.get().user
    teacher.is_instructor = True
    course = create_course(Setup("Example course", "America/New_York"), by=teacher)
    start = timezone.localdate() - timedelta(days=52)
    milestones = start_plan(course, start, start + timedelta(days=98), by=teacher)
    course.saved_comments.bulk_create(
        course.saved_comments.model(course=course, text=f"Example comment {n}.") for n in range(20)
    )
    teams = [add_team(course, source, n, count, chance) for n, count in enumerate(counts, start=1)]
    for team in teams:
        submit_all(team, milestones[:4], teacher, chance, thorough=team == teams[0])
    return {
        "board": course.get_absolute_url(),
        "review page": f"/projects/{teams[0].pk}/milestones/{milestones[3].pk}/",
        "run table": f"/projects/{teams[0].pk}/runs/",
    }


def add_team(course, source, number, count, chance):
    from django.utils import timezone

    from projects.accounts.models import User

    now = timezone.now()
    team = course.projects.create(name=f"Team {number}", created=now - timedelta(days=52))
    for seat in "abc":
        about = {"email": f"{seat}{number}@example.org", "name": f"Student {number}{seat}"}
        student = User.objects.create(**about)
        course.enrolments.create(team=team, user=student, **about)
        team.memberships.create(user=student, role="member")
    goal = saved(source.goal, project=team)
    dataset = saved(source.datasets.get(), project=team, job=None)
    split = saved(source.splits.get(), project=team, dataset=dataset, job=None)
    if not count:
        return team
    real = chance.choices(list(source.runs.select_related("job", "evaluation")), k=count)
    at = now - timedelta(days=chance.expovariate(1 / 3))
    runs = copy_runs(real, split, goal, at)
    copy_tally(source.tallies.get(), runs[0], student, chance)
    return team


def copy_runs(real, split, goal, at):
    from projects.jobs.models import Job
    from projects.runs.models import Evaluation, Run
    from projects.runs.standings import rerank

    team = split.project
    jobs = Job.objects.bulk_create(clone(it.job, project=team, started=at, ended=at) for it in real)
    own = {"project": team, "split": split, "goal": goal, "evaluation": None}
    runs = Run.objects.bulk_create(
        clone(it, number=n, job=job, **own)
        for n, (it, job) in enumerate(zip(real, jobs, strict=True), start=Run.next_number(team))
    )
    scores = Evaluation.objects.bulk_create(
        clone(it.evaluation, run=run, goal=goal) for it, run in zip(real, runs, strict=True)
    )
    for run, evaluation in zip(runs, scores, strict=True):
        run.evaluation = evaluation
    Run.objects.bulk_update(runs, ["evaluation"], batch_size=200)
    rerank(split.pk, goal)
    return runs


def copy_tally(sample, run, student, chance):
    from projects.tallies.models import Item, Mark, Tally

    own = {"project": run.project, "run": run, "goal": run.goal, "job": None}
    tally = saved(sample, number=Tally.next_number(run.project), **own)
    kinds = [saved(category, tally=tally).pk for category in sample.categories.all()]
    items = Item.objects.bulk_create(clone(item, tally=tally) for item in sample.items.all())
    marked = {"edition": tally.edition, "by": student, "saved": run.job.ended}
    Mark.objects.bulk_create(Mark(item=it, ticks=[chance.choice(kinds)], **marked) for it in items)


def submit_all(team, milestones, teacher, chance, *, thorough):
    """The thorough team has two versions, a full rubric and a dozen comments."""
    from projects.reviews import grading, reviewing, submitting
    from projects.reviews.approach import Approach
    from projects.reviews.models import Marks, State

    student, run = team.memberships.first().user, team.runs.first()
    reasoning = "Train error is **far below** dev error, and the curves have not met.\n\n" * 5
    for stage in milestones:
        last = stage == milestones[-1]
        if (stage.asks_run and not run) or (last and not thorough and chance.random() < 0.1):
            continue
        work = {"run": run} if stage.asks_run else {"approach": Approach("scratch")}
        if last:
            claim = run.evaluation.verdict if chance.random() < 0.85 else "bias"
            work |= {"diagnosis": claim, "aim": "bias" if claim == "bias" else "other"}
            work |= {"tally": team.tallies.get()} if thorough else {}
        made = submitting.submit(
            team, stage, submitting.Work(reasoning, "Prune.", **work), by=student
        )
        team.submissions.filter(pk=made.pk).update(handed_in=stage.due, created=stage.due)
        if not last:
            team.submissions.filter(pk=made.pk).update(state=State.APPROVED)
        elif thorough:
            reviewing.decide(made, State.CHANGES, "Quote the interval.", by=teacher)
            again = submitting.Work(f"{reasoning}The gap is beyond its interval.", "Prune.", **work)
            made = submitting.submit(team, stage, again, by=student)
            marks = Marks({line.pk: 2 for line in stage.criteria.all()})
            grading.draft_grade(team, stage, marks, by=teacher)
            for part in ("reasoning", "plan", "checklist", "run", "tally", "data"):
                first = reviewing.add_comment(made, part, "How sure are you?", by=teacher)
                reviewing.add_comment(made, part, "Fairly sure.", thread=first.pk, by=student)


if __name__ == "__main__":
    django.setup()
    from django.db import transaction

    with transaction.atomic():
        print(json.dumps(fill(int(sys.argv[1]), [int(count) for count in sys.argv[2:]])))
