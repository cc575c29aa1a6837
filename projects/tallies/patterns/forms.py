from collections.abc import Sequence
from typing import get_args

from django import forms
from django.http import QueryDict

from diagnostics.slices.browsing import Selection
from diagnostics.slices.condition import Condition, Test
from projects.datasets.models import Split

_CONDITIONS = ("1", "2")


class BrowseForm(forms.Form):
    """Its fields are also the page's query string, so a slice or a cell is a plain link."""

    def __init__(self, data: QueryDict, split: Split) -> None:
        super().__init__(data)
        classes = split.target.classes
        if classes:
            self._choose("show", "Show", errors="Errors", correct="Correct examples", all="Both")
            self._choose("order", "First", most="Most confident", least="Least confident")
            for name, label in (("actual", "Label"), ("predicted", "Prediction")):
                self._offer(name, label, [("", "Any"), *((it, it) for it in classes)])
        elif split.target.task == "loss":
            self._choose("show", "Show", errors="The worst fifth", correct="The rest", all="All")
            self._choose("order", "First", most="Highest loss", least="Lowest loss")
        else:
            self._choose("show", "Show", errors="The worst 20%", correct="The rest", all="All")
            self._choose("order", "First", most="Largest miss", least="Smallest miss")
        names = [it.name for it in split.dataset.shown_columns if it.type != "image"]
        for at in _CONDITIONS:
            where = "Where" if at == _CONDITIONS[0] else "And"
            self._offer(f"column{at}", where, [("", "Any column"), *((it, it) for it in names)])
            self._offer(f"test{at}", "Test", [(it, it) for it in get_args(Test)])
            self.fields[f"value{at}"] = forms.CharField(label="Value", required=False, strip=False)

    def _choose(self, name: str, label: str, **choices: str) -> None:
        self._offer(name, label, list(choices.items()))

    def _offer(self, name: str, label: str, choices: list[tuple[str, str]]) -> None:
        self.fields[name] = forms.ChoiceField(label=label, choices=choices, required=False)

    @property
    def selection(self) -> Selection:
        sent = self.cleaned_data
        conditions = tuple(
            Condition(sent[f"column{at}"], sent[f"test{at}"] or "is", sent[f"value{at}"])
            for at in _CONDITIONS
            if sent[f"column{at}"]
        )
        chosen = {it: sent[it] for it in ("show", "order", "actual", "predicted") if sent.get(it)}
        return Selection(**chosen, conditions=conditions)


def query_for(conditions: Sequence[Condition]) -> str:
    query = QueryDict(mutable=True)
    for at, it in zip(_CONDITIONS, conditions, strict=False):
        query.update({f"column{at}": it.column, f"test{at}": it.test, f"value{at}": it.value})
    return query.urlencode()
