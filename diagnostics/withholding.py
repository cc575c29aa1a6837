"""A report for a team that must reach its own diagnosis first: the evidence, and no conclusion."""

from dataclasses import replace

from diagnostics.report import Gaps, Report, Summary

SUMMARY = Summary(
    "Diagnose this one yourselves.",
    "Your course shows the automatic verdict and advice once your team has submitted a diagnosis "
    "of its own. Until then, the errors, the gaps and the learning curve are the evidence.",
)


def without_verdict(report: Report) -> Report:
    curve = report.curve and replace(report.curve, reading="", target=None, rows_needed=None)
    return replace(
        report,
        summary=SUMMARY,
        verdict="withheld",
        also=(),
        winnable=Gaps(),
        stages=(),
        advice=(),
        # Some are written only for one verdict.
        notes=(),
        curve=curve,
        labels=tuple(replace(it, report=without_verdict(it.report)) for it in report.labels),
    )
