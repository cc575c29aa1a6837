from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from diagnostics.splitting.counts import class_counts
from diagnostics.splitting.sizes import propose_sizes, what_dev_buys
from projects.accounts.requests import SignedIn
from projects.datasets import splitting
from projects.datasets.actions import require_read
from projects.datasets.models import Split
from projects.datasets.row_forms import SplitForm
from projects.datasets.seal import sealing_splits
from projects.datasets.sharing import require_own
from projects.datasets.views import dataset_for
from projects.teams.access import require
from projects.teams.pages import project_page
from projects.web.forms import posted
from projects.web.refusals import shown_on


def new_split(request: SignedIn, pk: int) -> HttpResponse:
    dataset = dataset_for(request, pk)
    require(request.user, dataset.project, "edit")
    require_own(dataset)
    require_read(dataset)
    form = SplitForm(posted(request), dataset, is_change=bool(sealing_splits(dataset)))
    if form.is_valid():
        with shown_on(form):
            made = splitting.split_dataset(
                dataset,
                form.plan(),
                reason=form.cleaned_data.get("reason", ""),
                release_seal=form.cleaned_data.get("release_seal", False),
                by=request.user,
            )
            return redirect(made)
    context = {"dataset": dataset, "form": form, "proposal": propose_sizes(dataset.rows or 0)}
    return project_page(request, dataset.project, "datasets/new_split.html", **context)


def split(request: SignedIn, pk: int) -> HttpResponse:
    visible = Split.objects.visible_to(request.user).select_related("job", "dataset", "by")
    split = get_object_or_404(visible, pk=pk)
    context: dict[str, object] = {"split": split}
    if split.done and split.target.classes:
        # Counts by class give away no test row, and they show a class that a part lacks.
        table = split.dataset.load(split.target.columns)
        context["classes"] = class_counts(table, split.target, split.load())
        context["buys"] = what_dev_buys(split.sizes["dev"])
    return project_page(request, split.project, "datasets/split.html", **context)


@require_POST
def use_all_columns(request: SignedIn, pk: int) -> HttpResponse:
    split = get_object_or_404(Split.objects.visible_to(request.user), pk=pk)
    splitting.leave_out(split, [], by=request.user)
    return redirect(split)
