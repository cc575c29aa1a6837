"""Proposing a goal for a table, and checking one against it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.goal import Average, Goal, Limit, Metric, Reference
from diagnostics.metrics.catalogue import kind_for
from diagnostics.table import Table
from diagnostics.target import Target, Task
from diagnostics.truth import describe_target, truth

# A class is rare when it has less than this part of an even share of the rows: 10% of two classes.
RARE = 0.2


def propose_goal(
    table: Table,
    target: str | Sequence[str],
    *,
    task: Task | None = None,
    metric: str | Metric | None = None,
    reference: float | None = None,
) -> Goal:
    """A complete goal from as little as the name of a column."""
    described = describe_target(table, target, task)
    if metric is None:
        metric = _usual_metric(table, described)
    chosen = metric if isinstance(metric, Metric) else Metric(metric)
    references = () if reference is None else (Reference(reference),)
    return check_goal(table, Goal(described, chosen, references))


def check_goal(table: Table, goal: Goal) -> Goal:
    """The goal with every default written out, or Refused naming the field at fault."""
    metric = _check_metric(table, goal.target, goal.metric, "metric")
    for level in goal.references:
        _check_error(metric, level.error, "reference")
    for system in goal.pinned:
        _check_error(metric, system.error, "pinned")
    checked = tuple(_check_limit(table, goal.target, limit) for limit in goal.limits)
    return replace(goal, metric=metric, limits=checked)


def _class_counts(table: Table, target: Target) -> list[int]:
    actual = truth(table, target)
    codes = actual[~np.isnan(actual)].astype(np.intp)
    return [int(count) for count in np.bincount(codes, minlength=len(target.classes))]


def _usual_metric(table: Table, target: Target) -> str:
    if target.task == "loss":
        return "loss"
    if target.task == "regression":
        return "rmse"
    if target.labels:
        return "f1"
    counts = _class_counts(table, target)
    if min(counts) >= RARE * sum(counts) / len(counts):
        return "accuracy"
    return "f1" if target.task == "binary" else "balanced_accuracy"


def _usual_positive(table: Table, target: Target) -> str:
    """The "yes" of a yes/no or 0/1 column, unless it is nearly every row; else the rarer class."""
    first, second = _class_counts(table, target)
    ordered = table.column(target.column).type in ("boolean", "number")
    first_is_rare = first < RARE * (first + second) / 2
    return target.classes[0 if first_is_rare or (first < second and not ordered) else 1]


def _check_metric(table: Table, target: Target, metric: Metric, field: str) -> Metric:
    kind = kind_for(metric.name, target.task, field=field)
    given = {
        "positive": metric.positive is not None,
        "average": metric.average is not None and "positive" not in kind.options,
        "beta": metric.beta != 1,
        "costs": bool(metric.costs),
    }
    for option, is_given in given.items():
        if is_given and option not in kind.options:
            raise Refused(f"{kind.title} has no “{option}” option.", field=field)
    if not (math.isfinite(metric.beta) and metric.beta > 0):
        raise Refused("Beta must be a number above zero.", field=field)
    named = [name for cost in metric.costs for name in (cost.actual, cost.predicted)]
    for name in [*named, metric.positive]:
        if name is not None and name not in target.classes:
            raise Refused(f"“{name}” is not a class of “{target.column}”.", field=field)
    for cost in metric.costs:
        if cost.actual == cost.predicted or not (math.isfinite(cost.cost) and cost.cost >= 0):
            raise Refused("A cost is zero or more, for two different classes.", field=field)
    _check_columns(table, metric, field)
    return _with_average(table, target, metric, field) if "positive" in kind.options else metric


def _with_average(table: Table, target: Target, metric: Metric, field: str) -> Metric:
    one_class = target.task == "binary" or metric.positive is not None
    pooled: Average = "micro" if target.labels and "average" in metric.kind.options else "macro"
    average = metric.average or ("binary" if one_class else pooled)
    if average == "micro" and "average" not in metric.kind.options:
        raise Refused(f"{metric.kind.title} has no micro average.", field=field)
    if average != "binary":
        return replace(metric, average=average, positive=None)
    if not one_class:
        raise Refused("Name the class to score, or choose a macro average.", field=field)
    positive = _usual_positive(table, target) if metric.positive is None else metric.positive
    return replace(metric, average=average, positive=positive)


def _check_columns(table: Table, metric: Metric, field: str) -> None:
    if metric.weight is not None:
        column = table.column(metric.weight, field=field)
        if column.type != "number" or column.missing or (table.frame[column.name] < 0).any():
            raise Refused(
                f"To weigh rows, “{column.name}” needs a number of zero or more in every row.",
                field=field,
            )
    if metric.group is not None:
        column = table.column(metric.group, field=field)
        if column.distinct > limits.METRIC_GROUPS:
            raise Refused(
                f"“{column.name}” has {column.distinct:,} different values; "
                f"the limit is {limits.METRIC_GROUPS} groups.",
                field=field,
            )


def _check_error(metric: Metric, error: float, field: str) -> None:
    if isinstance(error, bool) or not isinstance(error, int | float) or not 0 <= error < math.inf:
        raise Refused(f"The {field} error must be a number of zero or more.", field=field)
    if metric.kind.is_score and error > 1:
        raise Refused(
            f"The {field} error is a fraction from 0 to 1: write 5% as 0.05.", field=field
        )


def _check_limit(table: Table, target: Target, limit: Limit) -> Limit:
    if (limit.kind == "metric") != (limit.metric is not None):
        raise Refused("A limit is on one metric, or on latency, size or memory.", field="limits")
    if limit.metric:
        limit = replace(limit, metric=_check_metric(table, target, limit.metric, "limits"))
    if not 0 <= limit.bound < math.inf or (limit.at_least and limit.bound > 1):
        allowed = "a fraction from 0 to 1" if limit.at_least else "a number of zero or more"
        raise Refused(f"That limit must be {allowed}.", field="limits")
    return limit
