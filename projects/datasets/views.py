"""Pages that show datasets. Those that make new versions are in `revision_views`."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Prefetch
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from projects.accounts.requests import SignedIn
from projects.datasets import actions, browsing, downloads, profiles
from projects.datasets.current import current_dataset
from projects.datasets.forms import PartsForm, QuestionsForm, UploadForm
from projects.datasets.models import Dataset, Upload
from projects.datasets.row_forms import BrowseForm
from projects.datasets.seal import seal_on
from projects.teams.pages import project_for, project_page
from projects.web.forms import posted
from projects.web.refusals import shown_on

PROFILES_PER_PAGE = 48
ROWS_PER_PAGE = 48
PREVIEW_ROWS = 6
COLUMNS_SHOWN = 60


def dataset_for(request: SignedIn, pk: int) -> Dataset:
    return get_object_or_404(Dataset.objects.visible_to(request.user).select_related("job"), pk=pk)


def datasets(request: SignedIn, pk: int) -> HttpResponse:
    project = project_for(request.user, pk)
    form, parts_form = UploadForm(), PartsForm()
    if request.method == "POST":
        sent: UploadForm | PartsForm
        if "parts" in request.POST:
            sent = parts_form = PartsForm(request.POST, request.FILES)
        else:
            sent = form = UploadForm(request.POST, request.FILES)
        if sent.is_valid():
            with shown_on(sent):
                return redirect(actions.upload_dataset(project, *sent.sent(), by=request.user))
    listed = project.datasets.select_related("job", "by").annotate(run_count=Count("splits__runs"))
    return project_page(
        request,
        project,
        "datasets/list.html",
        form=form,
        parts_form=parts_form,
        datasets=listed.defer("stored_columns", "stored_profiles").order_by("-number"),
    )


def dataset(request: SignedIn, pk: int) -> HttpResponse:
    dataset = dataset_for(request, pk)
    form = QuestionsForm(posted(request), dataset)
    if form.is_valid():
        with shown_on(form):
            return redirect(actions.answer_questions(dataset, form.answers(), by=request.user))
    versions = dataset.project.datasets.filter(lineage=dataset.lineage).select_related("job", "by")
    runs = dataset.project.runs.all()
    context: dict[str, object] = {
        "dataset": dataset,
        "uploads": dataset.uploads.all(),
        "versions": versions.defer("stored_columns", "stored_profiles").prefetch_related(
            Prefetch("splits__runs", runs.only("number", "project", "split"))
        ),
    }
    if dataset.done:
        split, seal = browsing.newest_split(dataset), seal_on(dataset)
        first = browsing.preview_ids(dataset, PREVIEW_ROWS)
        page = Paginator(dataset.shown_columns, PROFILES_PER_PAGE).get_page(request.GET.get("page"))
        context |= {
            "form": form,
            "split": dataset.splits.select_related("job").first(),
            "rows": browsing.fetch_rows(
                dataset, split, seal, first, dataset.shown_columns[:COLUMNS_SHOWN]
            ),
            "current": current_dataset(dataset.project),
            "page": page,
            "cards": profiles.cards(dataset, seal, page),
            "balance": profiles.balance(dataset, seal),
            "sealed": len(seal.ids) > 0,
        }
    return project_page(request, dataset.project, "datasets/detail.html", **context)


def rows(request: SignedIn, pk: int) -> HttpResponse:
    dataset = dataset_for(request, pk)
    actions.require_read(dataset)
    split, seal = browsing.newest_split(dataset), seal_on(dataset)
    form = BrowseForm(request.GET, dataset, split)
    form.is_valid()
    chosen = {name: form.cleaned_data.get(name, "") for name in form.fields}
    ids = browsing.choose_rows(dataset, split, seal, **chosen)
    page = Paginator(range(len(ids)), ROWS_PER_PAGE).get_page(request.GET.get("page"))
    shown = ids[max(page.start_index() - 1, 0) : page.end_index()]
    rows = browsing.fetch_rows(dataset, split, seal, shown, dataset.shown_columns[:COLUMNS_SHOWN])
    context = {"dataset": dataset, "form": form, "page": page, "rows": rows}
    return project_page(request, dataset.project, "datasets/rows.html", **context)


def download(request: SignedIn, pk: int, format: downloads.Format) -> FileResponse:
    dataset = dataset_for(request, pk)
    return downloads.download(dataset, browsing.newest_split(dataset), format)


def original(request: SignedIn, pk: int) -> FileResponse:
    visible = Dataset.objects.visible_to(request.user)
    return downloads.download_original(get_object_or_404(Upload, pk=pk, dataset__in=visible))


@require_POST
def delete(request: SignedIn, pk: int) -> HttpResponse:
    dataset = dataset_for(request, pk)
    actions.delete_dataset(dataset, by=request.user)
    messages.success(request, f"“{dataset}” is deleted.")
    return redirect("datasets:list", dataset.project_id)
