"""What a milestone can ask for, each ticked from evidence. None may give the verdict away."""

from collections.abc import Callable, Iterable

from diagnostics.metrics.digits import format_error
from diagnostics.report import Baseline, Report
from projects.reviews.snapshot import Check, Snapshot

LEAKS = ("target-leak", "split-overlap")
ENOUGH_TALLIED = 100

# Whether it is met, or None if it does not apply, and what shows that.
Outcome = tuple[bool | None, str]
_NO_GOAL: Outcome = False, "There is no goal yet."
_NO_SPLIT: Outcome = False, "There is no split yet."
_NO_RUN: Outcome = False, "There is no run yet."


def _goal(work: Snapshot) -> Outcome:
    if not work.goal:
        return _NO_GOAL
    return True, f"“{work.goal.target.column}”, judged by {work.goal.metric.title}."


def _reference(work: Snapshot) -> Outcome:
    if not work.goal:
        return _NO_GOAL
    metric = work.goal.metric.name
    levels = [f"{format_error(metric, it.error)} error ({it.who})" for it in work.goal.references]
    return bool(levels), f"{', '.join(levels) or 'The goal states none'}."


def _split(work: Snapshot) -> Outcome:
    if not work.data:
        return _NO_SPLIT
    sizes = dict(work.data.sizes)
    shown = ", ".join(f"{rows:,} {part.replace('_', '-')}" for part, rows in sizes.items())
    return all(sizes.get(part) for part in ("train", "dev", "test")), f"{shown}."


def _no_leak(work: Snapshot) -> Outcome:
    if not work.data:
        return _NO_SPLIT
    if work.data.private:
        return None, "Not checked, because the data stays with the team."
    leaks = dict.fromkeys(it.title for it in work.data.findings if it.code in LEAKS)
    return not leaks, f"{'. '.join(leaks) or 'The data checks found none'}."


def _ahead_of(report: Report, rivals: list[Baseline]) -> Outcome:
    if report.task == "loss":
        return None, "There is none to beat, because only a loss for each example was sent."
    unbeaten = [it for it in rivals if not (it.lead and it.lead.above_zero)]
    if unbeaten:
        return False, f"Not clearly ahead of {_names(unbeaten)}."
    if not rivals:
        return False, "None could be scored."
    return True, f"Clearly ahead of {_names(rivals)}."


def _names(rivals: list[Baseline]) -> str:
    return ", ".join(it.name[:1].lower() + it.name[1:] for it in rivals)


def _beats_guessing(work: Snapshot) -> Outcome:
    if not work.run:
        return _NO_RUN
    guesses = ("random", "majority", "mean")
    report = work.run.report
    return _ahead_of(report, [it for it in report.baselines if it.kind in guesses])


def _beats_baselines(work: Snapshot) -> Outcome:
    return _ahead_of(work.run.report, list(work.run.report.baselines)) if work.run else _NO_RUN


def _curve(work: Snapshot) -> Outcome:
    if not work.run:
        return _NO_RUN
    drawn = work.run.report.curve is not None
    return drawn, f"Run {work.run.number} drew {'one' if drawn else 'none'}."


def _hypothesis(work: Snapshot) -> Outcome:
    if not work.run:
        return _NO_RUN
    return bool(work.run.hypothesis), work.run.hypothesis or f"Run {work.run.number} has none."


def _limits(work: Snapshot) -> Outcome:
    if not work.run:
        return _NO_RUN
    limits = work.run.report.limits
    if unmet := [limit.title for limit in limits if not limit.met]:
        return False, f"Not met: {', '.join(unmet)}."
    return True, "All are met." if limits else "The goal sets none."


def _tallied(work: Snapshot) -> Outcome:
    if not (tally := work.tally):
        return False, "There is no tally yet."
    enough = tally.reviewed >= min(ENOUGH_TALLIED, tally.errors)
    return enough, f"{tally.reviewed:,} of the {tally.errors:,} dev errors of run {tally.run}."


def _one_look(work: Snapshot) -> Outcome:
    if not work.looks:
        return False, "The test set is still sealed."
    runs = ", ".join(f"run {look.run}" for look in work.looks)
    return len(work.looks) == 1, f"Looked at for {runs}."


def _deployed(work: Snapshot) -> Outcome:
    if not work.run:
        return _NO_RUN
    if work.data and work.data.private:
        return None, "It cannot be served here, because the data stays with the team."
    served = work.run.number in work.deployed
    return served, f"Run {work.run.number} is {'being' if served else 'not'} served."


CHECKS: dict[str, tuple[str, Callable[[Snapshot], Outcome]]] = {
    "goal": ("A goal with one metric", _goal),
    "reference": ("A reference level", _reference),
    "split": ("Split into train, dev and test", _split),
    "no-leak": ("No leak", _no_leak),
    "beats-guessing": ("Beats guessing", _beats_guessing),
    "curve": ("A learning curve", _curve),
    "tallied": (f"{ENOUGH_TALLIED} errors tallied, or all there are", _tallied),
    "hypothesis": ("The run says what was expected of it", _hypothesis),
    "beats-baselines": ("Beats the baselines", _beats_baselines),
    "limits": ("Within the goal's limits", _limits),
    "one-look": ("Test looked at once", _one_look),
    "deployed": ("Deployed", _deployed),
}


def fill_in(keys: Iterable[str], work: Snapshot) -> tuple[Check, ...]:
    return tuple(Check(title, *judge(work)) for title, judge in map(CHECKS.__getitem__, keys))
