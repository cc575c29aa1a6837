"""The metrics on offer, in words. Forms and pages are built from this table."""

from dataclasses import dataclass
from typing import Literal

from diagnostics.errors import Refused
from diagnostics.target import Task

Option = Literal["positive", "average", "beta", "costs"]

CLASSES: tuple[Task, ...] = ("binary", "multiclass")
LABELS: tuple[Task, ...] = ("multilabel",)
QUANTITY: tuple[Task, ...] = ("regression",)


@dataclass(frozen=True)
class MetricKind:
    name: str
    title: str
    tasks: tuple[Task, ...]
    about: str
    # What its error form is called in a sentence.
    error_title: str
    # A score is at best 1 and has the error form 1 - score. Any other metric is an error already.
    is_score: bool = True
    percent: bool = True
    needs_probabilities: bool = False
    # Every metric also takes a weight column and a group column.
    options: tuple[Option, ...] = ()

    def score(self, error: float) -> float:
        """The metric as people quote it. Given a score, it returns the error."""
        return 1 - error if self.is_score else error


_BY_CLASS: tuple[Option, ...] = ("positive", "average")

METRICS = {
    kind.name: kind
    for kind in (
        MetricKind(
            "accuracy",
            "Accuracy",
            CLASSES + LABELS,
            "The share of rows predicted right. It misleads when a class is rare.",
            "error",
        ),
        MetricKind(
            "label_accuracy",
            "Label accuracy",
            LABELS,
            "The share of single yes/no answers that are right. Accuracy counts a row as right "
            "only when all its labels are.",
            "error (Hamming loss)",
        ),
        MetricKind(
            "balanced_accuracy",
            "Balanced accuracy",
            CLASSES,
            "Accuracy within each class, averaged, so a rare class counts as much as a common one.",
            "balanced error",
        ),
        MetricKind(
            "precision",
            "Precision",
            CLASSES + LABELS,
            "Of the rows the model flags, the share that it was right to flag.",
            "error (1 − precision)",
            options=_BY_CLASS,
        ),
        MetricKind(
            "recall",
            "Recall",
            CLASSES + LABELS,
            "Of the rows that should be flagged, the share that the model finds.",
            "error (1 − recall)",
            options=_BY_CLASS,
        ),
        MetricKind(
            "f1",
            "F1",
            CLASSES + LABELS,
            "One number for precision and recall, high only when both are.",
            "error (1 − F1)",
            options=_BY_CLASS,
        ),
        MetricKind(
            "fbeta",
            "F-beta",
            CLASSES + LABELS,
            "Like F1, with recall counting beta times as much as precision.",
            "error (1 − F-beta)",
            options=(*_BY_CLASS, "beta"),
        ),
        MetricKind(
            "jaccard",
            "Jaccard",
            CLASSES + LABELS,
            "The rows both flagged and true, as a share of those that are either.",
            "error (1 − Jaccard)",
            options=_BY_CLASS,
        ),
        MetricKind(
            "roc_auc",
            "ROC AUC",
            CLASSES + LABELS,
            "How often a positive row is ranked above a negative one. Guessing scores 50%.",
            "error (1 − AUC)",
            needs_probabilities=True,
            options=("positive",),
        ),
        MetricKind(
            "average_precision",
            "Average precision",
            CLASSES + LABELS,
            "Precision averaged over all thresholds. Averaged over classes too, it is mAP.",
            "error (1 − average precision)",
            needs_probabilities=True,
            options=("positive",),
        ),
        MetricKind(
            "log_loss",
            "Log loss",
            CLASSES + LABELS,
            "Judges the probabilities: being sure and wrong costs the most.",
            "log loss",
            is_score=False,
            percent=False,
            needs_probabilities=True,
        ),
        MetricKind(
            "cost",
            "Cost per row",
            CLASSES,
            "Each kind of mistake has a price that you set; the others cost 1.",
            "cost per row",
            is_score=False,
            percent=False,
            options=("costs",),
        ),
        MetricKind(
            "rmse",
            "RMSE",
            QUANTITY,
            "The typical miss, in the target's units, with large misses counting extra.",
            "RMSE",
            is_score=False,
            percent=False,
        ),
        MetricKind(
            "mae",
            "MAE",
            QUANTITY,
            "The average miss, in the target's units.",
            "MAE",
            is_score=False,
            percent=False,
        ),
        MetricKind(
            "r2",
            "R²",
            QUANTITY,
            "The share of the target's variation that is explained. Guessing the mean scores 0.",
            "error (1 − R²)",
        ),
        MetricKind(
            "loss",
            "Mean loss",
            ("loss",),
            "The mean of the loss that you send for each example. A perfect answer has none.",
            "mean loss",
            is_score=False,
            percent=False,
        ),
    )
}


def metrics_for(task: Task) -> tuple[MetricKind, ...]:
    return tuple(kind for kind in METRICS.values() if task in kind.tasks)


def kind_for(name: str, task: Task, *, field: str = "metric") -> MetricKind:
    """Refuses a metric that is unknown or does not suit the task."""
    suited = {kind.name: kind for kind in metrics_for(task)}
    if name not in suited:
        fault = f"does not suit a {task} task" if name in METRICS else "is not a metric"
        raise Refused(f"“{name}” {fault}. Choose from {', '.join(suited)}.", field=field)
    return suited[name]
