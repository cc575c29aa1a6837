"""Forms with a date and time are bound, checked and drawn inside the course's time zone."""

from typing import Any

from django import forms
from django.http import QueryDict

from diagnostics import limits
from diagnostics.metrics.digits import format_error
from projects.reviews import approach, submitting
from projects.reviews.checklist import CHECKS
from projects.reviews.models import Aim, Comment, Diagnosis, Milestone
from projects.reviews.planning import RubricLine
from projects.runs.models import Run
from projects.teams.models import Project

YEARS = range(2000, 2200)


def writing(
    label: str, rows: int, help_text: str = "", *, required: bool = True
) -> forms.CharField:
    return forms.CharField(
        label=label,
        help_text=help_text,
        required=required,
        max_length=limits.WRITING_CHARACTERS,
        widget=forms.Textarea({"rows": rows}),
    )


def _plausible(moment: Any) -> None:
    if moment.year not in YEARS:
        raise forms.ValidationError(f"The year {moment.year} looks like a slip.")


def _day(label: str) -> forms.DateField:
    widget = forms.DateInput({"type": "date"})
    return forms.DateField(label=label, widget=widget, validators=[_plausible])


def _moment(label: str, *, required: bool = True) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    return forms.DateTimeField(
        label=label, required=required, widget=widget, validators=[_plausible]
    )


class PlanForm(forms.Form):
    start = _day("The project starts on")
    end = _day("The last milestone is due on")


class MilestoneForm(forms.ModelForm[Milestone]):
    due = _moment("Deadline")
    brief = writing("What to do", 4, "In Markdown.", required=False)
    checks = forms.MultipleChoiceField(
        label="Checklist, ticked from each team's work",
        choices=[(key, title) for key, (title, _) in CHECKS.items()],
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )

    class Meta:
        model = Milestone
        fields = ["title", "due", "brief", "asks_approach", "asks_run", "asks_diagnosis", "checks"]
        labels = {
            "asks_approach": "Ask which approach fits: transfer, multi-task or end to end",
            "asks_run": "Ask for a run and, if the team has one, a tally",
            "asks_diagnosis": "Ask for the team's own diagnosis of that run",
        }

    def __init__(self, data: QueryDict | None, milestone: Milestone) -> None:
        super().__init__(data, instance=milestone)
        self.fields["due"].label = f"Deadline, in {milestone.course.time_zone}"


class RubricLineForm(forms.Form):
    id = forms.IntegerField(required=False, widget=forms.HiddenInput)
    title = forms.CharField(
        max_length=200,
        required=False,
        widget=forms.TextInput({"aria-label": "What is judged", "placeholder": "What is judged"}),
    )
    points = forms.IntegerField(
        min_value=1,
        max_value=1_000,
        required=False,
        widget=forms.NumberInput({"aria-label": "Points", "placeholder": "Points"}),
    )

    def clean(self) -> None:
        sent = self.cleaned_data
        if sent.get("title") and not sent.get("points") and "points" not in self.errors:
            self.add_error("points", "Give this line its points.")

    def line(self) -> RubricLine | None:
        """None for a line whose words were cleared."""
        return RubricLine(**self.cleaned_data) if self.cleaned_data.get("title") else None


RubricForm = forms.formset_factory(
    RubricLineForm, extra=3, max_num=limits.RUBRIC_LINES, validate_max=True
)


class ExtensionForm(forms.Form):
    due = _moment("New deadline", required=False)
    reason = forms.CharField(max_length=500, required=False)


class CommentForm(forms.Form):
    part = forms.ChoiceField(choices=Comment.Part)
    text = writing("Comment", 2)
    thread = forms.IntegerField(required=False, min_value=1, max_value=2**62)
    keep = forms.BooleanField(required=False)


class RunField(forms.ModelChoiceField[Run]):
    def label_from_instance(self, run: Run) -> str:
        label, scored = f"{run}: {run.model_title} {run.settings}".strip(), run.evaluation
        if scored and scored.dev:
            return f"{label}, dev error {format_error(scored.metric, scored.dev)}"
        return label


class SubmissionForm(forms.Form):
    """Has only the fields that the milestone asks for."""

    def __init__(
        self, data: QueryDict | None, project: Project, milestone: Milestone, start: submitting.Work
    ) -> None:
        initial = vars(start) | {"approach": start.approach and start.approach.choice}
        super().__init__(data, initial=initial)
        if milestone.asks_approach:
            self._ask_approach(start.approach.holds if start.approach else ())
        if milestone.asks_run:
            self.fields["run"] = RunField(submitting.runs_to_submit(project), empty_label=None)
            self.fields["tally"] = forms.ModelChoiceField(
                submitting.tallies_to_submit(project), required=False, empty_label="None"
            )
        if milestone.asks_diagnosis:
            self.fields["diagnosis"] = _one_of("What holds this run back?", Diagnosis.choices)
        self.fields["reasoning"] = writing("Your reasoning", 9, "In Markdown. Quote your figures.")
        if milestone.asks_diagnosis:
            self.fields["aim"] = _one_of("What will you work on?", Aim.choices)
        self.fields["next_step"] = writing("Your next step", 3, "What you will do, and why.")

    def _ask_approach(self, holds: tuple[str, ...]) -> None:
        for way, conditions in approach.CONDITIONS.items():
            self.fields[way] = forms.MultipleChoiceField(
                label=f"{way.capitalize()} learning pays when all of these hold. Which do for you?",
                choices=list(conditions.items()),
                initial=holds,
                widget=forms.CheckboxSelectMultiple,
                required=False,
            )
        self.fields["approach"] = _one_of("So which approach fits?", list(approach.CHOICES.items()))

    def work(self) -> submitting.Work:
        sent = dict(self.cleaned_data)
        if "approach" in sent:
            holds = tuple(key for way in approach.CONDITIONS for key in sent.pop(way))
            sent["approach"] = approach.Approach(sent["approach"], holds)
        return submitting.Work(**sent)


def _one_of(label: str, choices: list[tuple[str, Any]]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=choices, widget=forms.RadioSelect)
