"""The goal's form: two fields for a beginner, and folded beneath them every other option."""

from dataclasses import replace
from typing import Any, get_args

from django import forms
from django.http import QueryDict

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.goal import Goal, Metric, Reference
from diagnostics.goal_setting import check_goal
from diagnostics.metrics.catalogue import Option, metrics_for
from diagnostics.table import Table
from projects.runs.goal_rows import (
    CostRow,
    LevelRow,
    LimitRow,
    PinnedRow,
    Row,
    as_typed,
    choice,
    from_typed,
    rows_for,
)

_AVERAGES = [
    ("binary", "One class alone"),
    ("macro", "Macro: every class counts equally"),
    ("micro", "Micro: every row counts equally"),
]
_OF_LABELS = [
    ("micro", "Micro: every answer counts equally"),
    ("macro", "Macro: every label counts equally"),
    ("binary", "One label alone"),
]


class GoalForm(forms.Form):
    """For a target that is already chosen. Options that the metric lacks are ignored."""

    def __init__(
        self, data: QueryDict | None, start: Goal, table: Table, *, is_change: bool
    ) -> None:
        metric = start.metric
        # One level with nothing said about it fits the simple field. Any more are listed.
        self.simple = (
            all(it == Reference(it.error) for it in start.references) and not start.references[1:]
        )
        plain = start.references[0] if self.simple and start.references else None
        initial = {"metric": metric.name, "reference": plain and as_typed(plain.error, metric)}
        super().__init__(data, initial=vars(metric) | initial)
        self.start, self.table, self.kinds = start, table, metrics_for(start.target.task)
        self._add_metric_fields()
        self.fields["reference"] = forms.FloatField(
            label="How much do the best people get wrong?",
            help_text="Optional, but it shows how much error can be won back.",
            min_value=0,
            required=False,
        )
        self.fields["same_levels"] = forms.BooleanField(
            label="These figures are right for the new metric", required=False
        )
        if is_change:
            self.fields["reason"] = forms.CharField(label="Why is it changing?", max_length=2_000)
        has_costs = any("costs" in kind.options for kind in self.kinds)
        self.costs = rows_for(CostRow, data, start, metric.costs if has_costs else None)
        self.levels = rows_for(LevelRow, data, start, () if self.simple else start.references)
        self.pinned = rows_for(PinnedRow, data, start, start.pinned)
        self.limits = rows_for(LimitRow, data, start, start.limits)

    def _add_metric_fields(self) -> None:
        target = self.start.target
        others = [it for it in self.table.columns if it.name not in target.columns]
        numbers = [it.name for it in others if it.type == "number"]
        groups = [
            it.name for it in others if it.type != "image" and it.distinct <= limits.METRIC_GROUPS
        ]
        self.fields |= {
            "metric": forms.ChoiceField(
                label="The one metric to optimize",
                choices=[(kind.name, kind.title) for kind in self.kinds],
            ),
            "average": choice("Which classes count", _AVERAGES, "The usual choice"),
            "positive": choice("The positive class", target.classes, "The usual choice"),
            "beta": forms.FloatField(
                label="Beta", help_text="2 favours recall; 0.5 favours precision.", required=False
            ),
            "weight": choice("Weigh each row by", numbers, "Nothing"),
            "group": choice("Score apart by", groups, "Nothing"),
            "over": choice(
                "Then take", [("mean", "The groups' mean"), ("worst", "The worst group")]
            ),
        }
        if target.labels:
            self.fields["average"] = choice("Which labels count", _OF_LABELS, "The usual choice")
            self.fields["positive"] = choice("Score one label alone", target.classes, "No: all")

    @property
    def metrics_with(self) -> dict[Option, str]:
        """For each option, the metrics that take it, so that the page can hide the rest."""
        return {
            option: " ".join(kind.name for kind in self.kinds if option in kind.options)
            for option in get_args(Option)
        }

    @property
    def rows(self) -> list[Row[Any]]:
        return [*self.costs, *self.levels, *self.pinned, *self.limits]

    @property
    def has_errors(self) -> bool:
        return bool(self.errors) or any(row.errors for row in self.rows)

    def is_valid(self) -> bool:
        return self.is_bound and not self.has_errors

    def goal(self) -> Goal:
        bare = Goal(self.start.target, self._metric())
        metric, typed = check_goal(self.table, bare).metric, self.cleaned_data["reference"]
        plain = () if typed is None else (self._reference(typed, metric),)
        goal = replace(
            bare,
            references=(*plain, *(row.item(metric) for row in self.levels if row.filled)),
            pinned=tuple(row.item(metric) for row in self.pinned if row.filled),
            limits=tuple(row.item(metric) for row in self.limits if row.filled),
        )
        if metric != self.start.metric and self._keeps_a_figure():
            raise Refused(
                f"A human level or pinned system here was entered for {self.start.metric.title}, "
                f"not {metric.title}. Change or clear its figure, or tick this box.",
                field="same_levels",
            )
        return check_goal(self.table, goal)

    def _reference(self, typed: float, metric: Metric) -> Reference:
        error, target = from_typed(typed, metric), self.start.target
        is_accuracy = metric.name in ("accuracy", "balanced_accuracy") and not target.labels
        if is_accuracy and error > 1 - 1 / len(target.classes):
            raise Refused(
                f"Getting {typed:g}% wrong is worse than guessing. "
                f"If people get {typed:g}% right, type {100 - typed:g}.",
                field="reference",
            )
        return Reference(error)

    def _metric(self) -> Metric:
        sent = self.cleaned_data
        metric = Metric(sent["metric"], weight=sent["weight"] or None, group=sent["group"] or None)
        options = metric.kind.options
        if metric.group:
            metric = replace(metric, over=sent["over"] or "mean")
        if "positive" in options:
            average = sent["average"] or None
            # The page shows the usual average as chosen, so naming a class must override it.
            if (
                sent["positive"]
                and "positive" in self.changed_data
                and "average" not in self.changed_data
            ):
                average = "binary"
            metric = replace(metric, positive=sent["positive"] or None, average=average)
        if "beta" in options and sent["beta"] is not None:
            metric = replace(metric, beta=sent["beta"])
        if "costs" in options:
            metric = replace(
                metric, costs=tuple(row.item(metric) for row in self.costs if row.filled)
            )
        return metric

    def _keeps_a_figure(self) -> bool:
        plain = self.cleaned_data["reference"] is not None and "reference" not in self.changed_data
        rows: list[Row[Any]] = [*self.levels, *self.pinned]
        kept = plain or any(row.keeps_its_figure for row in rows)
        return kept and not self.cleaned_data["same_levels"]
