from typing import Any

from django import forms
from django.http import QueryDict

from diagnostics import limits
from diagnostics.target import Target
from projects.accounts.models import User
from projects.tallies.marking import Opinion
from projects.tallies.models import Tally
from projects.tallies.sampling import DEFAULT_SIZE
from projects.teams.next_steps import TEXT_LENGTH
from projects.teams.notifications import team_of


class StartForm(forms.Form):
    size = forms.IntegerField(
        label="Sample size", initial=DEFAULT_SIZE, min_value=1, max_value=limits.TALLY_EXAMPLES
    )
    categories = forms.CharField(
        label="Categories to start with",
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One on each line. You can add more as you go.",
    )

    def __init__(self, data: QueryDict | None, target: Target, label: str = "") -> None:
        super().__init__(data, initial={"label": label})
        if target.labels:
            choices = [("", "Any label"), *((name, name) for name in target.classes)]
            self.fields["label"] = forms.ChoiceField(
                label="Rows that are wrong in", choices=choices, required=False
            )


class ExtendForm(forms.Form):
    size = forms.IntegerField()
    part = forms.CharField()


class DivideForm(forms.Form):
    reviewers = forms.ModelMultipleChoiceField(
        User.objects.none(),
        label="Divide the unmarked examples among",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        template_name="tallies/_reviewers.html",
    )
    overlap = forms.IntegerField(
        label="Overlap, in percent",
        min_value=0,
        max_value=100,
        help_text="This share goes to two people, which shows how well you agree.",
    )

    def __init__(self, data: QueryDict | None, tally: Tally) -> None:
        chosen, people = list(tally.reviewers.all()), tally.project.memberships.values("user")
        overlap = round(100 * tally.overlap) if chosen else 20
        super().__init__(data, initial={"reviewers": chosen, "overlap": overlap})
        field: Any = self.fields["reviewers"]
        field.queryset = User.objects.filter(pk__in=people).order_by("id")


class NextStepForm(forms.Form):
    text = forms.CharField(label="What to do", max_length=TEXT_LENGTH)
    owner = forms.ModelChoiceField(User.objects.none(), required=False, empty_label="Nobody yet")

    def __init__(self, data: QueryDict | None, tally: Tally, text: str, owner: User) -> None:
        super().__init__(data, initial={"text": text, "owner": owner})
        field: Any = self.fields["owner"]
        field.queryset = team_of(tally.project)


class ImportForm(forms.Form):
    file = forms.FileField(label="A filled-in sheet, as CSV or xlsx")


def whole_numbers(data: QueryDict, name: str) -> list[int]:
    """Those of a field's values that could be an id or an example's number."""
    return [int(text) for text in data.getlist(name) if text.isdecimal() and len(text) < 10]


def posted_opinion(data: QueryDict, prefix: str = "") -> Opinion:
    """Read by hand: the fields are the page's own, and building a Form would slow every mark."""
    note = data.get(f"{prefix}note")
    return Opinion(
        ticks=whole_numbers(data, f"{prefix}ticks"),
        note=None if note is None else note.replace("\0", ""),
        version=max(whole_numbers(data, f"{prefix}version"), default=0),
        edition=max(whole_numbers(data, "edition"), default=0),
    )
