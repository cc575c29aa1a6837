"""What the site holds about one person, as JSON. A project has an export of its own."""

import msgspec
from allauth.socialaccount.models import SocialAccount
from django.apps import apps
from django.db.models import F
from django.utils import timezone
from knox.models import AuthToken

from projects.accounts.models import User
from projects.keeping.scrubbing import path_to
from projects.reviews.models import Award
from projects.teams.models import Project

FORMAT = 1
# The model, and those of its fields that only its author writes. Others may have changed since
# the author left the project, and are no longer theirs to read.
WORK = {
    "datasets": ("datasets.Dataset", "number", "created", "name", "change"),
    "goals": ("teams.Goal", "number", "created", "reason"),
    "splits": ("datasets.Split", "number", "created", "reason"),
    "runs": ("runs.Run", "number", "created", "hypothesis"),
    "test_looks": ("runs.TestLook", "created"),
    "tallies": ("tallies.Tally", "number", "created"),
    "marks": ("tallies.Mark", "item__tally__number", "item__number", "saved", "ticks", "note"),
    "settlements": ("tallies.Settlement", "item__tally__number", "item__number", "saved", "note"),
    "labels": ("tallies.Reply", "question__row", "saved", "label"),
    "next_steps": ("teams.NextStep", "created", "text"),
    "deployments": ("serving.Deployment", "number", "created"),
    "submissions": ("reviews.Submission", "created", "diagnosis", "reasoning", "next_step"),
    "comments": ("reviews.Comment", "created", "part", "text"),
    "decisions": ("reviews.Decision", "created", "state", "message"),
}


def export_account(user: User) -> bytes:
    profile = ("email", "email_verified", "name", "is_instructor", "wants_mail")
    roster = ("email", "name", "student_number", "section", "dropped")
    everything = {
        "format": FORMAT,
        "exported": timezone.now(),
        "account": {name: getattr(user, name) for name in (*profile, "joined", "last_login")},
        "university_sign_in": list(
            SocialAccount.objects.filter(user=user).values("provider", "uid", "extra_data")
        ),
        "api_tokens": list(AuthToken.objects.filter(user=user).values("created")),
        "projects": list(user.memberships.values("project", "role", name=F("project__name"))),
        "courses_taught": list(user.posts.values("role", course_name=F("course__name"))),
        "courses_taken": list(user.enrolments.values(*roster, course_name=F("course__name"))),
        "grades": list(
            Award.objects.filter(enrolment__user=user).values(
                "points", course_name=F("milestone__course__name"), title=F("milestone__title")
            )
        ),
        "notifications": list(user.notifications.values("created", "text", "read")),
        "work": {kind: _written_by(user, *where) for kind, where in WORK.items()},
    }
    return msgspec.json.format(msgspec.json.encode(everything))


def _written_by(user: User, label: str, *fields: str) -> list[dict[str, object]]:
    model = apps.get_model(label)
    project = path_to(model, Project)
    assert project is not None
    # A peer does not learn whose work they commented on.
    lookups = fields if label == "reviews.Comment" else (project, *fields)
    names = ["project" if it == project else "_".join(it.split("__")[-2:]) for it in lookups]
    rows = model._base_manager.filter(by=user).order_by("pk").values_list(*lookups)
    return [dict(zip(names, row, strict=True)) for row in rows]
