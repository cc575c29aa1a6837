from collections.abc import Sequence

from django import forms
from django.http import QueryDict

from diagnostics import limits
from diagnostics.analyses.plans import AblationPlan, Group, SweepPlan
from diagnostics.errors import Refused
from diagnostics.knobs import knobs_for, parse_knob
from projects.runs.models import Run


class SweepForm(forms.Form):
    def __init__(self, data: QueryDict | None, run: Run) -> None:
        super().__init__(data)
        self.knobs = {it.name: it for it in knobs_for(run.recipe.model, run.split.target.task)}
        self.fields["knob"] = forms.ChoiceField(
            label="Knob to turn",
            choices=[(it.name, f"{it.label} ({it.name})") for it in self.knobs.values()],
        )
        self.fields["values"] = forms.CharField(
            label="Values to try",
            help_text="Optional: left empty, a wide range is tried. Separate values with commas, "
            "and the layers of one network with spaces.",
            max_length=500,
            required=False,
        )

    def plan(self) -> SweepPlan:
        knob, typed = self.knobs[self.cleaned_data["knob"]], self.cleaned_data["values"]
        try:
            values = tuple(parse_knob(knob, text) for text in typed.split(",") if text.strip())
        except Refused as refusal:
            raise Refused(refusal.message, field="values") from refusal
        return SweepPlan(knob.name, values)


class AblationForm(forms.Form):
    groups = forms.CharField(
        label="What to remove, in order",
        help_text="One column on each line. To remove several together, join them with “ + ”.",
        max_length=200_000,
        widget=forms.Textarea(attrs={"rows": 6}),
    )

    def __init__(self, data: QueryDict | None, inputs: Sequence[str]) -> None:
        super().__init__(data, initial={"groups": "\n".join(inputs[: limits.ABLATION_GROUPS])})
        self.inputs = inputs

    def plan(self) -> AblationPlan:
        lines = filter(None, map(str.strip, self.cleaned_data["groups"].splitlines()))
        return AblationPlan(tuple(Group(line, self._columns(line)) for line in lines))

    def _columns(self, line: str) -> tuple[str, ...]:
        return (line,) if line in self.inputs else tuple(it.strip() for it in line.split(" + "))


class PipelineForm(forms.Form):
    name = forms.CharField(label="Name of the system", max_length=120)
    source = forms.ChoiceField(
        label="The figures below are",
        choices=[
            ("scores", "Scores, where higher is better"),
            ("errors", "Errors, where lower is better"),
            ("runs", "Numbers of runs in this project"),
        ],
    )
    start = forms.FloatField(label="The system as it is", help_text="Its figure, such as 85.")
    stages = forms.CharField(
        label="Each stage made perfect in turn, with those before it",
        help_text="One stage on each line, from first to last: its name, a colon, and the figure.",
        max_length=4_000,
        widget=forms.Textarea(
            attrs={"rows": 4, "placeholder": "Find the face: 91\nFind the eyes: 95"}
        ),
    )

    def clean_stages(self) -> list[tuple[str, float]]:
        stages = []
        for line in filter(str.strip, self.cleaned_data["stages"].splitlines()):
            name, _, figure = line.rpartition(":")
            try:
                stages.append((name.strip(), float(figure.strip(" %"))))
            except ValueError:
                name = ""
            if not name.strip():
                raise forms.ValidationError(f"“{line}” is not a name, a colon and a number.")
        return stages
