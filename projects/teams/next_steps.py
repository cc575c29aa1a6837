"""What a team has decided to do next. Reviewers may add steps, and anyone may tick one off."""

from diagnostics.errors import Refused
from projects.accounts.models import User
from projects.teams.access import require
from projects.teams.models import NextStep, Project
from projects.teams.notifications import notify, team_of

TEXT_LENGTH = 300


def add_next_step(
    project: Project, text: str, *, owner: User | None, source: str = "", link: str = "", by: User
) -> NextStep:
    """`source` and `link` are the title and the path of the page that it came from."""
    require(by, project, "review")
    if not 0 < len(text := text.strip()) <= TEXT_LENGTH:
        raise Refused(f"Say what to do, in at most {TEXT_LENGTH} characters.", field="text")
    if owner and not team_of(project).contains(owner):
        raise Refused(f"{owner} is not on the team, so cannot own a step.", field="owner")
    step = project.next_steps.create(text=text, owner=owner, source=source, link=link, by=by)
    if owner:
        listed = f"{project.get_absolute_url()}#next-steps"
        notify(project, [owner], f"gave you a next step: {text}", listed, by=by)
    return step


def finish_next_step(step: NextStep, *, done: bool, by: User) -> None:
    require(by, step.project, "review")
    step.done = done
    step.save(update_fields=["done"])


def remove_next_step(step: NextStep, *, by: User) -> None:
    require(by, step.project, "edit")
    step.delete()
