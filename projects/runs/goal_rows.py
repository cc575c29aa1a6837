"""The lists in the goal's form. Each row is a small form, and counts once its figure is typed."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

from django import forms
from django.http import QueryDict

from diagnostics.errors import Refused
from diagnostics.goal import LIMIT_UNITS, Cost, Goal, Limit, Metric, Pinned, Reference
from diagnostics.metrics.catalogue import metrics_for

SPARE_ROWS = 6

Item = TypeVar("Item")
AnyRow = TypeVar("AnyRow", bound="Row[Any]")


def as_typed(amount: float, metric: Metric | None) -> float | int:
    """People type percent, where a goal holds fractions."""
    typed = float(f"{amount * _scale(metric):.12g}")
    return int(typed) if typed.is_integer() else typed


def from_typed(typed: float, metric: Metric | None) -> float:
    if metric and metric.kind.is_score and typed > 100:
        raise Refused(f"{metric.kind.title} is typed in percent, so {typed:g} is too much.")
    return float(f"{typed / _scale(metric):.12g}")


def choice(
    label: str, options: Iterable[str | tuple[str, str]], blank: str | None = None
) -> forms.ChoiceField:
    pairs = [(it, it) if isinstance(it, str) else it for it in options]
    return forms.ChoiceField(
        label=label, choices=[("", blank), *pairs] if blank else pairs, required=False
    )


def _scale(metric: Metric | None) -> int:
    return 100 if metric and metric.kind.percent else 1


def _figure(label: str) -> forms.FloatField:
    return forms.FloatField(label=label, min_value=0, required=False)


def _text(label: str) -> forms.CharField:
    return forms.CharField(label=label, max_length=300, required=False)


class Row(forms.Form, Generic[Item]):
    # Fields that a filled row cannot do without.
    needs: tuple[str, ...] = ()

    def __init__(self, data: QueryDict | None, prefix: str, goal: Goal, old: Item | None) -> None:
        super().__init__(data, prefix=prefix)
        self.old = old
        self.fields = self.make_fields(goal)
        if old is not None:
            self.initial = self.shown(old, goal.metric)

    def make_fields(self, goal: Goal) -> dict[str, forms.Field]:
        raise NotImplementedError

    def shown(self, old: Item, metric: Metric) -> dict[str, Any]:
        raise NotImplementedError

    def item(self, metric: Metric) -> Item:
        raise NotImplementedError

    @property
    def filled(self) -> bool:
        return self.cleaned_data.get("figure") is not None

    @property
    def keeps_its_figure(self) -> bool:
        return self.filled and "figure" not in self.changed_data

    def clean(self) -> None:
        begun = self.old is None and any(self.cleaned_data.get(name) for name in self.needs)
        if begun and not self.filled and "figure" not in self.errors:
            self.add_error("figure", "Type a figure, or clear this row.")
        for name in self.needs:
            if self.filled and self.cleaned_data.get(name) == "":
                self.add_error(name, "This is needed too.")


class CostRow(Row[Cost]):
    prefix, needs = "cost", ("actual", "predicted")

    def make_fields(self, goal: Goal) -> dict[str, forms.Field]:
        return {
            "actual": choice("When it is really", goal.target.classes, "Choose"),
            "predicted": choice("and the model says", goal.target.classes, "Choose"),
            "figure": _figure("that costs"),
        }

    def shown(self, old: Cost, metric: Metric) -> dict[str, Any]:
        return vars(old) | {"figure": as_typed(old.cost, None)}

    def item(self, metric: Metric) -> Cost:
        return Cost(*(self.cleaned_data[name] for name in self.fields))


class LevelRow(Row[Reference]):
    prefix, needs = "level", ("who",)

    def make_fields(self, goal: Goal) -> dict[str, forms.Field]:
        sources = [
            ("all", "Any of the data"),
            ("training", "Data like train"),
            ("target", "Data like dev"),
        ]
        return {
            "who": _text("Who"),
            "figure": _figure("Their error"),
            "source": choice("Measured on", sources),
            "citation": _text("Source of the figure"),
            "proxy": forms.BooleanField(label="Stands in for Bayes error", required=False),
        }

    def shown(self, old: Reference, metric: Metric) -> dict[str, Any]:
        return vars(old) | {"figure": as_typed(old.error, metric)}

    def item(self, metric: Metric) -> Reference:
        sent = self.cleaned_data
        error = from_typed(sent["figure"], metric)
        # A measured level keeps its interval for as long as its figure stands.
        same = self.old is not None and math.isclose(self.old.error, error)
        return replace(
            self.old if self.old and same else Reference(error),
            who=sent["who"],
            source=sent["source"] or "all",
            citation=sent["citation"],
            proxy=sent["proxy"],
        )


class PinnedRow(Row[Pinned]):
    prefix, needs = "pinned", ("name",)

    def make_fields(self, goal: Goal) -> dict[str, forms.Field]:
        return {"name": _text("System"), "figure": _figure("Its error")}

    def shown(self, old: Pinned, metric: Metric) -> dict[str, Any]:
        return {"name": old.name, "figure": as_typed(old.error, metric)}

    def item(self, metric: Metric) -> Pinned:
        return Pinned(self.cleaned_data["name"], from_typed(self.cleaned_data["figure"], metric))


class LimitRow(Row[Limit]):
    prefix, needs = "limit", ("what",)

    def make_fields(self, goal: Goal) -> dict[str, forms.Field]:
        served = [
            (kind, f"{kind.capitalize()} at most ({unit})") for kind, unit in LIMIT_UNITS.items()
        ]
        scored = [
            (kind.name, f"{kind.title} {'at least (%)' if kind.is_score else 'at most'}")
            for kind in metrics_for(goal.target.task)
        ]
        fields: dict[str, forms.Field] = {
            "what": choice("Limit", [*served, *scored], "Choose"),
            "figure": _figure("Bound"),
        }
        if goal.target.classes:
            fields["positive"] = choice("Of class, if it applies", goal.target.classes, "The usual")
        return fields

    def shown(self, old: Limit, metric: Metric) -> dict[str, Any]:
        return {
            "what": old.metric.name if old.metric else old.kind,
            "figure": as_typed(old.bound, old.metric),
            "positive": old.metric and old.metric.positive,
        }

    def item(self, metric: Metric) -> Limit:
        what, figure = self.cleaned_data["what"], self.cleaned_data["figure"]
        if what in LIMIT_UNITS:
            return Limit(what, figure)
        limited = Metric(what)
        if self.old and self.old.metric and not {"what", "positive"} & {*self.changed_data}:
            # The API can give a limit's metric options that this row does not show.
            limited = self.old.metric
        elif "positive" in limited.kind.options:
            limited = replace(limited, positive=self.cleaned_data["positive"] or None)
        return Limit("metric", from_typed(figure, limited), limited)


def rows_for(
    kind: type[AnyRow], data: QueryDict | None, goal: Goal, items: Sequence[object] | None
) -> list[AnyRow]:
    """A row for each item, then spare ones. None means that the list does not apply."""
    olds = [] if items is None else [*items, *[None] * SPARE_ROWS]
    return [kind(data, f"{kind.prefix}{at}", goal, old) for at, old in enumerate(olds)]
