"""The final report: one HTML file that needs nothing beside it."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

from django.template.loader import render_to_string
from django.utils import timezone

from diagnostics.charts.curve import learning_curve
from diagnostics.charts.ladder import ladder
from diagnostics.charts.mistakes import confusion_matrix, residual_plot
from diagnostics.charts.tally import ranked_categories
from diagnostics.charts.theme import Chart
from diagnostics.columns import Column
from diagnostics.report import Report
from projects.accounts.models import User
from projects.datasets.current import current_dataset, current_split
from projects.reviews.looks import looks_bearing_on
from projects.runs.final_test import FinalTest, final_test, ladder_error
from projects.runs.models import Run
from projects.runs.reports import outcome_for, report_for, verdict_for
from projects.runs.standings import best_run
from projects.tallies.answer import Answer, answer_of
from projects.tallies.models import Tally
from projects.teams.access import sees_verdicts
from projects.teams.models import Project
from projects.teams.notifications import team_of
from projects.web.charts import svg_of

# It is for reading. The zip has every run and tally.
RUNS = 30
TALLIES = 5


@dataclass(frozen=True)
class Tallied:
    tally: Tally
    answer: Answer
    chart: str


def final_run(project: Project) -> Run | None:
    """The run that the team last spent a look on. Before any look at this data, its best."""
    split = current_split(project)
    looked = Run.objects.filter(project=project, test_look__isnull=False).in_full()
    looked = looked.order_by("test_look")
    bearing = looked.filter(test_look__in=looks_bearing_on(project, split))
    return bearing.last() or best_run(split, project.goal) or looked.last()


def final_report(project: Project, viewer: User) -> str:
    run = final_run(project)
    report = report_for(run, viewer) if run else None
    final = final_test(run) if run else None
    split = run.split if run else current_split(project)
    dataset = split.dataset if split else current_dataset(project)
    runs = _runs(project, run)
    looks = looks_bearing_on(project, split)
    context = {
        "project": project,
        "team": team_of(project),
        "now": timezone.now(),
        "goal": run.evaluation.goal if run and run.evaluation else project.goal,
        "goals": project.goals.order_by("number"),
        "dataset": dataset if dataset and dataset.done else None,
        "columns": _names_by_type(dataset.shown_columns if dataset else ()),
        "split": split if split and split.done else None,
        "runs": [(it, verdict_for(it, viewer), outcome_for(it, viewer)) for it in runs],
        "run_count": project.runs.count(),
        "run": run,
        "report": report,
        "verdict_shown": sees_verdicts(viewer, project),
        "charts": _charts(report, final) if report else {},
        "tallies": _tallies(project),
        "final": final,
        "viewer": viewer,
        "other_looks": [look for look in looks if look.run != run],
        "steps": project.next_steps.listed().filter(done=False),
    }
    with timezone.override(project.course.zone if project.course else None):
        return render_to_string("record/report.html", context)


def _names_by_type(columns: Sequence[Column]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for column in columns:
        names.setdefault(column.type, []).append(column.name)
    return names


def _runs(project: Project, final: Run | None) -> list[Run]:
    """In the order they were made. Of too many: the final run, the starred, then the best."""
    scored = Run.objects.filter(project=project, evaluation__isnull=False).listed()
    best = scored.select_related(
        "project__course", "split", "parent", "evaluation__goal"
    ).best_first()
    starred = best.filter(starred=True)
    kept = dict.fromkeys([*([final] if final else []), *starred[:RUNS], *best[:RUNS]])
    return sorted(list(kept)[:RUNS], key=lambda run: run.number)


def _charts(report: Report, final: FinalTest | None) -> dict[str, str]:
    charts = {"ladder": ladder(report, ladder_error(final))}
    if report.curve:
        reference = report.errors.reference.value if report.errors.reference else None
        charts["curve"] = learning_curve(report.curve, report.metric, reference)
    if report.confusion:
        charts["mistakes"] = confusion_matrix(report.confusion)
    elif report.residuals:
        charts["mistakes"] = residual_plot(report.residuals)
    return {name: _inline(chart) for name, chart in charts.items()}


def _tallies(project: Project) -> list[Tallied]:
    marked = project.tallies.filter(items__marks__isnull=False).distinct()
    answers = [(it, answer_of(it)) for it in marked.select_related("run")[:TALLIES]]
    return [
        Tallied(
            tally,
            answer,
            _inline(ranked_categories(answer.ceilings, answer.dev.metric.name))
            if answer.dev.leader
            else "",
        )
        for tally, answer in reversed(answers)
    ]


def _inline(chart: Chart) -> str:
    """As the source of an <img>, in which an SVG can run nothing and its ids are its own."""
    return f"data:image/svg+xml;base64,{base64.b64encode(svg_of(chart).encode()).decode()}"
