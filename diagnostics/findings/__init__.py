"""Checks on a split table and on a run's predictions. None of them reads a test label."""

from dataclasses import replace
from typing import get_args

from diagnostics.finding import Finding, Severity
from diagnostics.findings.class_balance import imbalance, rare_class
from diagnostics.findings.conflicting_labels import conflicting_labels
from diagnostics.findings.confused_classes import duplicate_classes, swapped_classes
from diagnostics.findings.evidence import gather
from diagnostics.findings.idle_columns import constant_column, identifier_column
from diagnostics.findings.leak_alone import leak_alone
from diagnostics.findings.leak_in_sum import leak_in_sum
from diagnostics.findings.repeated_entity import repeated_entity
from diagnostics.findings.sentinel_value import sentinel_value
from diagnostics.findings.shifts import dev_test_shift, train_dev_shift
from diagnostics.findings.split_overlap import split_overlap
from diagnostics.findings.time_order import time_order
from diagnostics.predictions import Baselines, Outputs
from diagnostics.split import Split
from diagnostics.table import Table
from diagnostics.target import Target

DATA_CHECKS = (
    leak_alone,
    leak_in_sum,
    split_overlap,
    repeated_entity,
    time_order,
    sentinel_value,
    dev_test_shift,
    train_dev_shift,
    conflicting_labels,
    rare_class,
    imbalance,
    constant_column,
    identifier_column,
)


# These say the same whichever of several labels is predicted.
ABOUT_INPUTS_ALONE = (
    split_overlap,
    sentinel_value,
    dev_test_shift,
    train_dev_shift,
    constant_column,
    identifier_column,
)


def check_data(table: Table, target: Target, split: Split) -> tuple[Finding, ...]:
    """Worst first."""
    if target.labels:
        found = _check_each_label(table, target, split)
    else:
        evidence = gather(table, target, split)
        found = [finding for check in DATA_CHECKS for finding in check(evidence)]
    return tuple(sorted(found, key=lambda finding: get_args(Severity).index(finding.severity)))


def check_predictions(
    table: Table, target: Target, split: Split, outputs: Outputs, baselines: Baselines | None = None
) -> tuple[Finding, ...]:
    """What a run's dev predictions say about the labels. Of `table`, it reads the target."""
    if not target.classes or target.labels:
        return ()
    evidence = gather(table, target, split)
    return (*swapped_classes(evidence, outputs), *duplicate_classes(evidence, outputs, baselines))


def about_label(name: str, finding: Finding) -> Finding:
    return replace(finding, label=name, message=f"For “{name}”: {finding.message}")


def _check_each_label(table: Table, target: Target, split: Split) -> list[Finding]:
    each = [gather(table, target.only(at), split) for at in range(len(target.labels))]
    fullest = replace(max(each, key=lambda evidence: len(evidence.visible)), split=split)
    found = [finding for check in ABOUT_INPUTS_ALONE for finding in check(fullest)]
    for name, evidence in zip(target.classes, each, strict=True):
        if not len(evidence.visible):
            message = "No row outside test has this label, so it can be neither learnt nor scored."
            found.append(about_label(name, Finding("rare-class", (name,), message)))
            continue
        checks = (check for check in DATA_CHECKS if check not in ABOUT_INPUTS_ALONE)
        found += [about_label(name, finding) for check in checks for finding in check(evidence)]
    return found
