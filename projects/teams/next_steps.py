"""What a team has decided to do next. Reviewers may add steps, and anyone may tick one off."""

from django.db.models import QuerySet

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.teams.access import require
from projects.teams.models import NextStep, Project, Role

TEXT_LENGTH = 300


def possible_owners(project: Project) -> QuerySet[User]:
    team = project.memberships.exclude(role=Role.REVIEWER)
    return User.objects.filter(pk__in=team.values("user")).order_by("id")


def add_next_step(
    project: Project, text: str, *, owner: User | None, source: str = "", link: str = "", by: User
) -> NextStep:
    """`source` and `link` are the title and the path of the page that it came from."""
    require(by, project, "review")
    if not 0 < len(text := text.strip()) <= TEXT_LENGTH:
        raise Refused(f"Say what to do, in at most {TEXT_LENGTH} characters.", field="text")
    if owner and not possible_owners(project).contains(owner):
        raise Refused(f"{owner} is not on the team, so cannot own a step.", field="owner")
    return project.next_steps.create(text=text, owner=owner, source=source, link=link)


def finish_next_step(step: NextStep, *, done: bool, by: User) -> None:
    require(by, step.project, "review")
    step.done = done
    step.save(update_fields=["done"])


def remove_next_step(step: NextStep, *, by: User) -> None:
    require(by, step.project, "edit")
    step.delete()
