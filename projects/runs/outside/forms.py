import math
import uuid
from typing import Any

from django import forms
from django.http import HttpRequest

from diagnostics.knobs import spell
from diagnostics.outside.figures import Figure, FiguresReport, judge_figures
from diagnostics.outside.matching import inputs_of
from projects.datasets.models import Split
from projects.runs.models import Run
from projects.runs.outside.details import Details, details_of
from projects.web.forms import posted


class ClaimsForm(forms.Form):
    """A file, and what the team says of the model behind it."""

    file = forms.FileField(label="Predictions")
    name = forms.CharField(
        label="Name of the model", required=False, max_length=200, help_text="Such as ResNet-18."
    )
    hypothesis = forms.CharField(
        label="What did you expect it to show?", required=False, max_length=2_000
    )
    params = forms.CharField(
        label="Parameters",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="One to a line, such as dropout = 0.2",
    )
    losses = forms.CharField(
        label="Training loss by epoch",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="Such as 0.91, 0.52, 0.37",
    )
    commit = forms.CharField(label="Code commit", required=False, max_length=200)
    latency_ms = forms.FloatField(label="Milliseconds for one row", required=False, min_value=0)
    size_mb = forms.FloatField(label="Size in MB", required=False, min_value=0)
    key = forms.CharField(required=False, max_length=200, widget=forms.HiddenInput)

    def __init__(
        self, request: HttpRequest, parent: Run | None, initial: dict[str, object]
    ) -> None:
        self.parent, initial = parent, {**initial, "key": uuid.uuid4().hex}
        if parent and parent.recipe.claims:
            lines = (f"{name} = {spell(it)}" for name, it in parent.recipe.params.items())
            # Joined as a browser sends them back, so that they count as unchanged.
            initial |= {"name": parent.recipe.claims.name, "params": "\r\n".join(lines)}
        super().__init__(posted(request), request.FILES or None, initial=initial)

    def given(self, shape: type[Details]) -> dict[str, object]:
        """What to lay over the details in the file."""
        names = set(self.cleaned_data)
        if details_of(self.cleaned_data["file"], {}, shape).key:
            # The client's file knows more than the form's defaults do, and under its own key
            # it finds the run if it got through after all.
            names = set(self.changed_data) - {"key"}
        given = {name: self.cleaned_data[name] for name in names - {"file", "attached"}}
        return given | {"parent_run": self.parent.pk if self.parent else None}

    def clean_params(self) -> dict[str, str]:
        lines = [line for line in self.cleaned_data["params"].splitlines() if line.strip()]
        if odd := next((line for line in lines if "=" not in line), None):
            raise forms.ValidationError(f"“{odd:.60}” needs the form name = value.")
        pairs = (line.split("=", 1) for line in lines)
        return {name.strip(): value.strip() for name, value in pairs}

    def clean_losses(self) -> list[float | None]:
        words = self.cleaned_data["losses"].strip("[]").split()
        # A comma is a separator only where it cannot be a decimal mark.
        words = [part for it in words for part in (it.split(",") if "." in it else [it]) if part]
        try:
            numbers = [float(word.rstrip(",;").replace(",", ".")) for word in words]
        except ValueError as error:
            raise forms.ValidationError("Give only numbers, with spaces between them.") from error
        return [it if math.isfinite(it) else None for it in numbers]


class SendForm(ClaimsForm):
    drop = forms.MultipleChoiceField(
        label="Columns that the model did not read",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, request: HttpRequest, split: Split, parent: Run | None) -> None:
        dropped = parent.recipe.drop if parent and parent.recipe.claims else ()
        super().__init__(request, parent, {"drop": [*split.left_out, *dropped]})
        drop = self.fields["drop"]
        assert isinstance(drop, forms.MultipleChoiceField)
        inputs = inputs_of(split.dataset.columns, split.target, split.plan, ())
        drop.choices = [(name, name) for name in inputs]


def _percent(label: str, help_text: str = "", *, required: bool = True) -> forms.FloatField:
    return forms.FloatField(
        label=f"{label}, %", min_value=0, max_value=100, required=required, help_text=help_text
    )


def _rows(label: str, *, required: bool = True) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=1, max_value=10**10, required=required)


class FiguresForm(forms.Form):
    reference = _percent("Human error", "Or the best that anyone has reached.", required=False)
    train = _percent("Training error")
    train_rows = _rows("Training rows")
    train_dev = _percent("Train-dev error", "Only if dev's data is unlike train's.", required=False)
    train_dev_rows = _rows("Train-dev rows", required=False)
    dev = _percent("Dev error")
    dev_rows = _rows("Dev rows")

    def clean(self) -> dict[str, Any]:
        pair = ("train_dev", "train_dev_rows")
        blank = [name for name in pair if self.cleaned_data.get(name) is None]
        if len(blank) == 1 and not self.has_error(blank[0]):
            self.add_error(blank[0], "Give both the train-dev error and its rows, or neither.")
        return self.cleaned_data

    def report(self) -> FiguresReport:
        typed = self.cleaned_data

        def figure(part: str) -> Figure:
            return Figure(typed[part] / 100, typed[f"{part}_rows"])

        return judge_figures(
            None if typed["reference"] is None else typed["reference"] / 100,
            figure("train"),
            None if typed["train_dev"] is None else figure("train_dev"),
            figure("dev"),
        )
