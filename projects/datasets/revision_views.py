"""Pages that make a new version of a dataset."""

from collections.abc import Sequence
from typing import TypeVar

from django.forms import Form
from django.http import Http404, HttpResponse
from django.shortcuts import redirect

from projects.accounts.requests import SignedIn
from projects.datasets import actions
from projects.datasets.forms import AddUploadForm, ColumnForm, ReadingForm
from projects.datasets.models import Dataset
from projects.datasets.sharing import require_own
from projects.datasets.views import dataset_for
from projects.teams.access import require
from projects.teams.pages import project_page
from projects.web.forms import posted
from projects.web.refusals import shown_on

Item = TypeVar("Item")


def add_upload(request: SignedIn, pk: int) -> HttpResponse:
    dataset = _revisable(request, pk)
    form = AddUploadForm(posted(request), request.FILES or None)
    if dataset.source_column:
        del form.fields["earlier_source"]
    if form.is_valid():
        with shown_on(form):
            earlier = form.cleaned_data.pop("earlier_source", "")
            sent = actions.Sent(**form.cleaned_data)
            added = actions.add_upload(dataset, sent, earlier_source=earlier, by=request.user)
            return redirect(added)
    return _form_page(request, dataset, form, "Add a file", "Add the rows")


def reading(request: SignedIn, pk: int, place: int) -> HttpResponse:
    dataset = _revisable(request, pk)
    upload = _at(list(dataset.uploads.all()), place)
    form = ReadingForm(posted(request), upload)
    if form.is_valid():
        with shown_on(form):
            return redirect(actions.reread(dataset, place, form.changed_upload(), by=request.user))
    return _form_page(request, dataset, form, f"How {upload.name} is read", "Read it again")


def column(request: SignedIn, pk: int, place: int) -> HttpResponse:
    dataset = _revisable(request, pk)
    column = _at(dataset.columns, place)
    form = ColumnForm(posted(request), dataset, column)
    if form.is_valid():
        with shown_on(form):
            return redirect(actions.set_column(dataset, form.options(), by=request.user))
    return _form_page(request, dataset, form, f"How “{column.name}” is read", "Read it again")


def _revisable(request: SignedIn, pk: int) -> Dataset:
    dataset = dataset_for(request, pk)
    require(request.user, dataset.project, "edit")
    require_own(dataset)
    return dataset


def _at(items: Sequence[Item], place: int) -> Item:
    if place >= len(items):
        raise Http404
    return items[place]


def _form_page(
    request: SignedIn, dataset: Dataset, form: Form, title: str, button: str
) -> HttpResponse:
    context = {"dataset": dataset, "form": form, "title": title, "button": button}
    return project_page(request, dataset.project, "datasets/revise.html", **context)
