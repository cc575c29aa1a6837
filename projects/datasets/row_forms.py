"""Forms that pick rows: for a split, and for the row browser."""

from django import forms
from django.http import QueryDict

from diagnostics.profiles import class_balance
from diagnostics.split import SplitPlan
from projects.datasets.models import Dataset, Split
from projects.datasets.seal import visible_table

SHARES = ("dev", "test", "train_dev")
WAYS = [
    ("random", "At random, keeping the classes in proportion. Right when rows are independent."),
    ("time", "By time: train on the past, judge on the latest rows. Right for forecasts."),
    ("source", "By source: dev and test come only from the data that the model will meet."),
    ("split_column", "By a column that already says train, dev or test."),
]
MOST_SOURCES = 30
MOST_SOURCE_COLUMNS = 40


def _columns(dataset: Dataset, blank: str) -> list[tuple[str, str]]:
    names = [it.name for it in dataset.shown_columns if it.type != "image"]
    return [("", blank), *((it, it) for it in names)]


def _sources(dataset: Dataset) -> list[tuple[str, str]]:
    """Every value of each column that could name a source, the likeliest columns first."""
    goal, tagged = dataset.project.goal, dataset.source_column
    taken = (dataset.part_column, *(goal.value.target.columns if goal else ()))
    few = [
        it
        for it in dataset.columns
        if it.type in ("category", "boolean", "number")
        and (it.name == tagged or 1 < it.distinct <= MOST_SOURCES)
        and it.name not in taken
    ]
    few.sort(key=lambda it: (it.name != tagged, it.type == "number"))
    names = [it.name for it in few[:MOST_SOURCE_COLUMNS]]
    table = visible_table(dataset, names)
    return [(name, count.value) for name in names for count in class_balance(table, name)]


def _share(label: str, help_text: str = "") -> forms.FloatField:
    return forms.FloatField(
        label=f"{label}, in percent",
        help_text=help_text,
        min_value=0,
        max_value=95,
        required=False,
        widget=forms.NumberInput(attrs={"placeholder": "As proposed"}),
    )


class SplitForm(forms.Form):
    way = forms.ChoiceField(label="How are rows held out?", choices=WAYS, widget=forms.RadioSelect)
    dev = _share("Dev")
    test = _share("Test", "0 for no test part.")
    train_dev = _share("Train-dev", "Proposed whenever dev is unlike train.")
    seed = forms.IntegerField(initial=0, min_value=0, max_value=2**32 - 1)

    def __init__(self, data: QueryDict | None, dataset: Dataset, *, is_change: bool) -> None:
        way = (
            "split_column"
            if dataset.part_column
            else "source"
            if dataset.source_column
            else "random"
        )
        super().__init__(data, initial={"way": way, "split_column": dataset.part_column})
        self.rows = dataset.rows
        columns = _columns(dataset, "Choose a column")
        self.fields["time"] = forms.ChoiceField(
            label="Time column", choices=columns, required=False
        )
        self.fields["split_column"] = forms.ChoiceField(choices=columns, required=False)
        self.sources = _sources(dataset)
        self.fields["source"] = forms.TypedChoiceField(
            label="The data that the model will meet",
            choices=[
                ("", "Choose"),
                *enumerate(f"{name} is {value}" for name, value in self.sources),
            ],
            coerce=lambda place: self.sources[int(place)],
            required=False,
        )
        self.fields["group"] = forms.ChoiceField(
            label="Keep rows together by",
            help_text="If several rows describe one patient or user, none may be on both sides.",
            choices=_columns(dataset, "Nothing: rows are independent"),
            required=False,
        )
        if is_change:
            self.fields["reason"] = forms.CharField(
                label="Why is the dev set changing?", max_length=2_000
            )
            self.fields["release_seal"] = forms.BooleanField(
                label="Release the sealed test rows",
                help_text="Otherwise they stay in test. A release is recorded, like a look.",
                required=False,
            )

    def clean(self) -> None:
        way = self.cleaned_data.get("way")
        if way in self.fields and not self.cleaned_data.get(way):
            self.add_error(way, "This way of splitting needs a choice here.")
        for part in SHARES:
            typed = self.cleaned_data.get(part)
            # Only a very large table has any use for less than 1%.
            if typed and typed < 1 and self.rows * typed / 100 < 100:
                self.add_error(
                    part,
                    f"This is in percent, and {typed:g}% of {self.rows:,} rows is very few. "
                    f"Did you mean {typed * 100:g}?",
                )

    def plan(self) -> SplitPlan:
        sent = self.cleaned_data
        chosen = {} if sent["way"] == "random" else {sent["way"]: sent[sent["way"]]}
        shares = {it: sent[it] / 100 for it in SHARES if sent[it] is not None}
        return SplitPlan(group=sent["group"] or None, seed=sent["seed"], **chosen, **shares)


class BrowseForm(forms.Form):
    def __init__(self, data: QueryDict, dataset: Dataset, split: Split | None) -> None:
        super().__init__(data)
        columns = _columns(dataset, "Any rows")
        parts = [(part, part.replace("_", "-")) for part in (split.sizes if split else ())]
        orders = [
            (f"{sign}{name}", f"{name}, {first} first")
            for name, _ in columns[1:]
            for sign, first in (("+", "lowest"), ("-", "highest"))
        ]
        self.fields = {
            "part": forms.ChoiceField(choices=[("", "All"), *parts], required=False),
            "column": forms.ChoiceField(label="Where", choices=columns, required=False),
            "holds": forms.CharField(
                label="Is", required=False, widget=forms.TextInput(attrs={"placeholder": "missing"})
            ),
            "sort": forms.ChoiceField(
                label="Order", choices=[("", "As in the file"), *orders], required=False
            ),
        }
