"""The example projects, made through the same actions that a team uses."""

from dataclasses import replace

from django.core.files.uploadedfile import SimpleUploadedFile

from diagnostics.errors import Refused
from diagnostics.goal_setting import propose_goal
from projects.accounts.models import User
from projects.datasets.actions import Sent, upload_dataset
from projects.datasets.splitting import split_dataset
from projects.jobs.actions import enqueue
from projects.jobs.work import Work
from projects.overview.examples.stories import ASSISTANT, TEAMS, WALK_THROUGH, Story
from projects.overview.examples.tables import TABLES
from projects.reviews.grading import draft_grade
from projects.reviews.models import Marks, Milestone, State, Submission
from projects.reviews.reviewing import decide
from projects.reviews.submitting import submit
from projects.runs.actions import start_run
from projects.runs.goals import dataset_for_goal, set_goal
from projects.runs.models import Run
from projects.tallies.categories import Scheme
from projects.tallies.marking import Opinion, save_mark
from projects.tallies.models import Tally
from projects.tallies.sampling import start_tally
from projects.teams.models import Project

# Rules stand in for a person's eye: each category's name, and the digits that it holds.
SHAPES = {"Example: a digit with a loop": "0689", "Example: a digit of straight strokes": "147"}
BY_RULE = "An example mark, made by a rule from the label."


def upload_example(project_id: int, work: Work) -> None:
    project, story, author = _example(project_id)
    content = TABLES[story.file]().to_csv(index=False).encode()
    with work.committing():
        upload_dataset(project, Sent(SimpleUploadedFile(story.file, content)), by=author)
        _then("train_example", project)


def train_example(project_id: int, work: Work) -> None:
    project, story, author = _example(project_id)
    dataset = dataset_for_goal(project)
    goal = propose_goal(dataset.load(), story.target, reference=story.reference)
    with work.committing():
        set_goal(project, goal, by=author)
        split = split_dataset(dataset, story.plan, by=author)
        for recipe, hypothesis in story.runs:
            start_run(split, recipe, hypothesis=hypothesis, by=author)
        if story is WALK_THROUGH:
            _then("start_teams", project)
        elif story.hands_in:
            _then("hand_in_example", project)


def start_teams(project_id: int, work: Work) -> None:
    """Only now, because teams take turns and the walk-through should be ready first."""
    with work.committing():
        for team in Project.objects.filter(memberships__user__email__in=TEAMS).order_by("id"):
            _then("upload_example", team)


def hand_in_example(project_id: int, work: Work) -> None:
    project, story, author = _example(project_id)
    run = project.runs.earliest("number")
    milestone = Milestone.objects.filter(course=project.course, asks_diagnosis=True).earliest("due")
    with work.committing():
        tally = _tally(run, author) if story.tallies else None
        if story.hands_in:
            written = replace(story.hands_in, run=run, tally=tally)
            submission = submit(project, milestone, written, by=author)
            if story.praise:
                _approve(submission, story.praise)


def _example(project_id: int) -> tuple[Project, Story, User]:
    project = Project.objects.get(pk=project_id)
    author = project.memberships.earliest("id").user
    if project.course and author.email not in TEAMS:
        raise Refused("This example team has lost its example student.")
    return project, TEAMS.get(author.email, WALK_THROUGH), author


def _then(step: str, project: Project) -> None:
    enqueue(f"{__name__}.{step}", project, project=project, by=None)


def _tally(run: Run, author: User) -> Tally:
    tally = start_tally(run, categories=list(SHAPES), by=author)
    scheme = Scheme.of(tally)
    for item in tally.items.all():
        if example := item.example:
            ticks = [it.pk for it in scheme.tickable if example.label in SHAPES[it.name]]
            save_mark(item, Opinion(ticks, BY_RULE), scheme, by=author)
    return tally


def _approve(submission: Submission, praise: str) -> None:
    """The grade stays a draft, for the instructor to release."""
    assistant, milestone = User.objects.get(email=ASSISTANT), submission.milestone
    full = Marks({line.pk: line.points for line in milestone.criteria.all()})
    draft_grade(submission.project, milestone, full, by=assistant)
    decide(submission, State.APPROVED, praise, by=assistant)
