from django import forms
from django.http import HttpRequest

from projects.runs.models import Run
from projects.runs.outside.details import Details
from projects.runs.outside.forms import ClaimsForm


class ResultsForm(ClaimsForm):
    file = forms.FileField(label="The table, or the file that the client wrote")
    attached = forms.FileField(
        label="Images or sounds of the dev rows",
        required=False,
        help_text="Optional. A zip in which each file is named by its id, such as 0412.jpg.",
    )
    task = forms.ChoiceField(
        label="The table holds",
        required=False,
        choices=[
            ("", "Work it out"),
            ("classes", "Classes"),
            ("quantity", "A quantity"),
            ("loss", "A loss for each example"),
        ],
    )
    reference = forms.FloatField(
        label="Human level",
        required=False,
        min_value=0,
        help_text="Optional, but most verdicts need it: the error of the best people. For classes, "
        "type it in percent: 5 for 5%. For a quantity or a loss, type it in its own units.",
    )
    new_split = forms.BooleanField(
        label="Start a new split if these ids or labels differ from earlier runs", required=False
    )

    def __init__(self, request: HttpRequest, parent: Run | None) -> None:
        super().__init__(request, parent, {})

    def given(self, shape: type[Details]) -> dict[str, object]:
        given = super().given(shape)
        given["typed_reference"] = given.pop("reference", None)
        return given
