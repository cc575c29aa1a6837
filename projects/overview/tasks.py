"""The example project, made through the same actions that a team uses."""

from django.core.files.uploadedfile import SimpleUploadedFile
from sklearn.datasets import load_digits

from diagnostics.goal import propose_goal
from diagnostics.recipe import Recipe
from projects.datasets.actions import Sent, upload_dataset
from projects.jobs.actions import enqueue
from projects.jobs.work import Work
from projects.runs.actions import start_run
from projects.runs.goals import accept_proposal, dataset_for_goal
from projects.teams.models import Project

RUNS = [
    (
        Recipe("tree", {"max_depth": 3}, curve=True),
        "Example: three questions cannot tell ten digits apart, so expect bias.",
    ),
    (
        Recipe("tree", curve=True),
        "Example: with no limit on depth the tree can memorise its rows, so expect variance.",
    ),
    (
        Recipe("forest", curve=True),
        "Example: averaging a hundred such trees should win most of that variance back.",
    ),
]


def upload_demo(project_id: int, work: Work) -> None:
    project = Project.objects.get(pk=project_id)
    owner = project.memberships.all()[0].user
    digits = load_digits(as_frame=True).frame.astype(int).rename(columns={"target": "digit"})
    file = SimpleUploadedFile("digits.csv", digits.to_csv(index=False).encode())
    with work.committing():
        upload_dataset(project, Sent(file), by=owner)
        enqueue("projects.overview.tasks.train_demo", project, project=project, by=owner)


def train_demo(project_id: int, work: Work) -> None:
    project = Project.objects.get(pk=project_id)
    owner, dataset = project.memberships.all()[0].user, dataset_for_goal(project)
    goal = propose_goal(dataset.load(), "digit", reference=0.01)
    with work.committing():
        accept_proposal(dataset, goal, by=owner)
        for recipe, hypothesis in RUNS:
            start_run(dataset.splits.all()[0], recipe, hypothesis=hypothesis, by=owner)
