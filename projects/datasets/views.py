from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from projects.accounts.requests import SignedIn
from projects.datasets import actions
from projects.datasets.forms import UploadForm
from projects.datasets.models import Dataset, Split
from projects.datasets.seal import visible_table
from projects.teams.pages import project_for, project_page
from projects.web.forms import posted
from projects.web.refusals import shown_on

PREVIEW_ROWS = 8


def datasets(request: SignedIn, pk: int) -> HttpResponse:
    project = project_for(request.user, pk)
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        with shown_on(form):
            return redirect(actions.upload_dataset(project, **form.cleaned_data, by=request.user))
    listed = project.datasets.select_related("job", "by")
    return project_page(request, project, "datasets/list.html", form=form, datasets=listed)


def dataset(request: SignedIn, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.objects.visible_to(request.user), pk=pk)
    rows = []
    if dataset.done:
        table = visible_table(dataset)
        rows = table.rows(table.frame.index[:PREVIEW_ROWS].to_numpy(), list(table.frame.columns))
    splits = dataset.splits.select_related("job")
    return project_page(
        request, dataset.project, "datasets/detail.html", dataset=dataset, rows=rows, splits=splits
    )


def split(request: SignedIn, pk: int) -> HttpResponse:
    split = get_object_or_404(Split.objects.visible_to(request.user), pk=pk)
    return project_page(request, split.project, "datasets/split.html", split=split)
