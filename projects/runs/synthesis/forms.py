from collections.abc import Sequence

import msgspec
from django import forms
from django.http import QueryDict

from diagnostics import limits
from diagnostics.columns import Column
from diagnostics.errors import Refused
from diagnostics.synthesis.plan import ALTERATIONS, Synthesis, synthesis_from
from projects.runs.synthesis.models import Pool

MIXING = ("pool", "paste", "blend")


class SynthesisForm(forms.Form):
    """It offers the alterations that suit the columns."""

    def __init__(
        self,
        data: QueryDict | None,
        inputs: Sequence[Column],
        pools: Sequence[Pool],
        start: Synthesis | None,
    ) -> None:
        initial = {name: value for name, value in vars(start or Synthesis()).items() if value}
        super().__init__(data, initial=initial)
        types = {column.type for column in inputs}
        for it in ALTERATIONS:
            if it.suits in types and (pools or it.name not in MIXING):
                self.fields[it.name] = (
                    forms.FloatField(min_value=0, max_value=it.most, required=False)
                    if it.most
                    else forms.BooleanField(required=False)
                )
                self.fields[it.name].label, self.fields[it.name].help_text = it.label, it.help
        if "paste" in self.fields:
            self.fields["pool"] = forms.TypedChoiceField(
                label="Backgrounds",
                help_text="A quarter are kept out, to test whether the rest were memorised.",
                choices=[("", "None"), *((pool.pk, str(pool)) for pool in pools)],
                coerce=int,
                required=False,
            )
        if self.fields:
            self.fields["copies"] = forms.IntegerField(
                label="Copies of each row",
                help_text="Each is altered differently. The original is trained on too.",
                min_value=1,
                max_value=limits.SYNTHETIC_COPIES,
            )

    def boxes(self) -> list[forms.BoundField]:
        return [field for field in self if field.name != "flip"]

    def plan(self) -> Synthesis:
        return synthesis_from({name: value for name, value in self.cleaned_data.items() if value})


class PoolForm(forms.Form):
    file = forms.FileField(
        label="A zip of images",
        help_text=f"Up to {limits.BACKGROUNDS:,} scenes without your subject. They need no labels.",
        widget=forms.FileInput(attrs={"accept": ".zip"}),
    )


def in_link(plan: Synthesis) -> str:
    return msgspec.json.encode({name: it for name, it in vars(plan).items() if it}).decode()


def from_link(text: str) -> Synthesis | None:
    try:
        return msgspec.json.decode(text, type=Synthesis) if text else None
    except msgspec.DecodeError as error:
        raise Refused(f"The link's synthesis settings cannot be read: {error}") from error
