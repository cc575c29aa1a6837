import msgspec
from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from projects.accounts.requests import SignedIn
from projects.runs.inside import actions
from projects.runs.pages import run_for, run_page
from projects.web.forms import posted
from projects.web.refusals import shown_on


class RowForm(forms.Form):
    row = forms.IntegerField(
        label="Row id",
        help_text="Of any train or dev image. On the data's page it is under the picture.",
        min_value=0,
        max_value=2**62,
        required=False,
    )


def inside(request: SignedIn, pk: int) -> HttpResponse:
    """`?row=` shows the look at that row alone."""
    run, form = run_for(request.user, pk), RowForm(posted(request))
    if form.is_valid():
        with shown_on(form):
            row = actions.start_inspection(run, row=form.cleaned_data["row"], by=request.user).row
            query = {} if row is None else {"row": row}
            return redirect(reverse("runs:inside", args=[pk], query=query))
    asked = RowForm(request.GET)
    row = asked.cleaned_data["row"] if asked.is_valid() else None
    made = list(run.inspections.select_related("job").order_by("-number"))
    inspection = next((it for it in made if it.row == row), None)
    return run_page(
        request,
        run,
        "runs/inside.html",
        kinds=actions.readable(run),
        form=form,
        row=row,
        rows=sorted({it.row for it in made if it.row is not None}),
        inspection=inspection,
        # As JSON has it, so that each picture is in base64.
        inside=msgspec.to_builtins(inspection and actions.result_of(inspection)),
    )


urlpatterns = [path("runs/<int:pk>/inside/", inside, name="inside")]
