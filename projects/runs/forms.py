from typing import Any

from django import forms
from django.http import QueryDict

from diagnostics.errors import Refused
from diagnostics.knobs import Knob, knobs_for, parse_knob, spell
from diagnostics.pretrained.choice import PRETRAINED, embeddable
from diagnostics.recipe import Param, Recipe
from projects.datasets.models import Split


class KnobField(forms.CharField):
    def __init__(self, knob: Knob, initial: Param) -> None:
        choices = [(spell(choice), spell(choice)) for choice in knob.choices]
        super().__init__(
            label=f"{knob.label} ({knob.name})",
            help_text=knob.help,
            initial=spell(initial),
            required=False,
            widget=forms.Select(choices=choices) if knob.kind == "choice" else None,
        )
        self.knob = knob

    def clean(self, value: Any) -> Param:
        try:
            return parse_knob(self.knob, super().clean(value))
        except Refused as refusal:
            raise forms.ValidationError(refusal.message) from refusal


class RunForm(forms.Form):
    """The settings of one model family, filled in from `start`."""

    hypothesis = forms.CharField(
        label="What do you expect, and why?",
        help_text="Optional. Written down first, it turns a run into an experiment.",
        max_length=2_000,
        required=False,
        widget=forms.Textarea(attrs={"rows": 2}),
    )
    curve = forms.BooleanField(
        label="Draw a learning curve",
        help_text="Shows whether more data would help. It takes a few times as long.",
        required=False,
    )
    tune_threshold = forms.BooleanField(
        label="Tune the decision threshold",
        help_text="Instead of 50%, use the probability that suits your metric best on training "
        "rows held out in turn.",
        required=False,
    )
    features = forms.BooleanField(
        label="Use pretrained features",
        help_text="Transfer learning: a network trained on far more data reads your images or "
        "English text, and your model learns from what it finds. Best when you have few rows.",
        required=False,
    )
    drop = forms.MultipleChoiceField(
        label="Columns to leave out", required=False, widget=forms.CheckboxSelectMultiple
    )
    seed = forms.IntegerField(
        min_value=0, max_value=2**32 - 1, help_text="The same seed gives the same result."
    )

    def __init__(
        self, data: QueryDict | None, split: Split, start: Recipe, hypothesis: str = ""
    ) -> None:
        super().__init__(data, initial=vars(start) | {"hypothesis": hypothesis})
        if split.target.task != "binary":
            del self.fields["tune_threshold"]
        if not embeddable(split.dataset.columns, split.target.columns):
            del self.fields["features"]
        self.start = start
        self.knobs = knobs_for(start.model, split.target.task)
        for knob in self.knobs:
            self.fields[knob.name] = KnobField(knob, start.params.get(knob.name, knob.default))
        drop = self.fields["drop"]
        assert isinstance(drop, forms.MultipleChoiceField)
        drop.choices = [
            (it.name, f"{it.name} (never used)" if it.type == "id" else it.name)
            for it in split.dataset.columns
            if it.name not in split.target.columns
        ]

    def main_knobs(self) -> list[forms.BoundField]:
        return [self[knob.name] for knob in self.knobs if self._is_main(knob)]

    def other_knobs(self) -> list[forms.BoundField]:
        return [self[knob.name] for knob in self.knobs if not self._is_main(knob)]

    def _is_main(self, knob: Knob) -> bool:
        """A knob that has been turned is never folded away."""
        return knob.main or knob.name in self.start.params

    def recipe(self) -> Recipe:
        sent = self.cleaned_data
        params = {it.name: sent[it.name] for it in self.knobs if sent[it.name] != it.default}
        return Recipe(
            self.start.model,
            params,
            tuple(sent["drop"]),
            sent["curve"],
            sent["seed"],
            sent.get("tune_threshold", False),
            synthesis=self.start.synthesis,
            features=PRETRAINED if sent.get("features") else None,
        )
