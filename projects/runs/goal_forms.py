from dataclasses import replace

from django import forms
from django.http import QueryDict

from diagnostics.goal import Goal, Metric, Reference, check_goal
from diagnostics.metrics.catalogue import METRICS, metrics_for
from diagnostics.table import Table


class GoalForm(forms.Form):
    """The metric and the reference level, for a target that is already chosen."""

    def __init__(self, data: QueryDict | None, start: Goal, *, is_change: bool) -> None:
        super().__init__(data)
        self.start = start
        self.fields["metric"] = forms.ChoiceField(
            label="The one metric to optimize",
            choices=[(kind.name, kind.title) for kind in metrics_for(start.target.task)],
            initial=start.metric.name,
            help_text=start.metric.kind.about,
        )
        level = start.bayes_proxy()
        self.fields["reference"] = forms.FloatField(
            label="How much do the best people get wrong?",
            help_text="Optional. In percent, or in the metric's own units for RMSE, MAE, log loss "
            "and cost. Without it, the built-in baselines stand in.",
            initial=level and f"{level.error * _scale(start.metric.name):.10g}",
            min_value=0,
            required=False,
        )
        if is_change:
            self.fields["reason"] = forms.CharField(label="Why is it changing?", max_length=2_000)

    def goal(self, table: Table) -> Goal:
        name, typed = self.cleaned_data["metric"], self.cleaned_data["reference"]
        metric = self.start.metric if name == self.start.metric.name else Metric(name)
        references = () if typed is None else (Reference(typed / _scale(name)),)
        return check_goal(table, replace(self.start, metric=metric, references=references))


def _scale(metric: str) -> int:
    return 100 if METRICS[metric].percent else 1
