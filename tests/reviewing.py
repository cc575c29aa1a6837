"""Shorthand for tests of milestones and reviews."""

from datetime import timedelta
from types import SimpleNamespace

from django.utils import timezone

from tests.examples import as_csv, customers
from tests.scenes import make_split, train, upload

DIAGNOSIS = {"diagnosis": "variance", "aim": "variance"}


def plan(classroom, started_days_ago=0):
    """The ready plan over fourteen weeks. Its milestones, by the first word of their titles."""
    from projects.reviews.planning import start_plan

    start = timezone.localdate() - timedelta(days=started_days_ago)
    made = start_plan(classroom.course, start, start + timedelta(98), by=classroom.instructor.user)
    return SimpleNamespace(**{it.title.split()[0].lower(): it for it in made})


def overfit(person, project, frame=None, **recipe):
    """An unpruned tree, on labels of which a tenth are flipped: plain variance."""
    team = SimpleNamespace(owner=person, project=project)
    dataset = upload(team, as_csv(customers(1_000) if frame is None else frame))
    return train(team, make_split(team, dataset, reference=0.1), **recipe)


def work_url(project, milestone, page=""):
    return f"/projects/{project.pk}/milestones/{milestone.pk}/{page}"


def hand_in(person, project, milestone, **fields):
    body = {"reasoning": "Because of the gap.", "next_step": "Prune it.", **fields}
    reply = person.pages.post(work_url(project, milestone, "submit/"), body)
    assert reply.status_code == 302, reply.context["form"].errors
    return project.submissions.filter(milestone=milestone).last()


def review(person, project, milestone, action="", scores=(), page="", **fields):
    """Posts the review form, as it would be on a page that has just been opened."""
    grade = project.grades.filter(milestone=milestone).first()
    lines = milestone.criteria.all()
    body = {f"score_{line.pk}": score for line, score in zip(lines, scores, strict=False)}
    body |= {"edition": grade.edition if grade else 0, "action": action, **fields}
    return person.pages.post(work_url(project, milestone, page), body)


def text(reply):
    return " ".join(reply.content.decode().split())
