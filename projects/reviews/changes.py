"""What differs between two of a team's submissions."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from diagnostics.metrics.digits import format_error
from projects.reviews.models import Submission


@dataclass(frozen=True)
class Change:
    what: str
    before: str
    after: str


def changes_between(old: Submission, new: Submission) -> list[Change]:
    before, after = _facts(old), _facts(new)
    found = [
        Change(what, before.get(what, ""), fact)
        for what, fact in after.items()
        if fact != before.get(what)
    ]
    if old.milestone_id == new.milestone_id:
        found += [Change(what, fact, "") for what, fact in before.items() if what not in after]
        found += _rewritten("Reasoning", old.reasoning, new.reasoning)
        found += _rewritten("Next step", old.next_step, new.next_step)
    return found


def _facts(submission: Submission) -> dict[str, str]:
    """Without the automatic verdict, which the team may not be allowed to see yet."""
    work, facts = submission.snapshot, {}
    if goal := work.goal:
        facts["Goal"] = f"“{goal.target.column}” by {goal.metric.title}"
        levels = (format_error(goal.metric.name, level.error) for level in goal.references)
        facts["Reference level"] = ", ".join(levels)
    if data := work.data:
        facts["Data"] = f"{data.name}, {data.rows:,} rows, split {data.split}"
    if run := work.run:
        facts["Run"] = f"{run.number}: {run.model} {run.settings}".strip()
        facts["Left out"] = ", ".join(run.dropped)
        if dev := run.report.errors.dev:
            facts["Dev error"] = format_error(run.report.metric, dev, interval=True)
    if tally := work.tally:
        facts["Errors tallied"] = f"{tally.reviewed:,} of run {tally.run}"
    facts["Test looks"] = ", ".join(f"run {look.run}" for look in work.looks)
    facts["Approach"] = work.approach.choice if work.approach else ""
    facts["Diagnosis"] = submission.diagnosis
    facts["Next step aims at"] = submission.aim
    return {what: fact for what, fact in facts.items() if fact}


def _rewritten(what: str, old: str, new: str) -> list[Change]:
    before, after = old.splitlines(), new.splitlines()
    edits = (
        Change(what, " ".join(before[a:b]).strip(), " ".join(after[c:d]).strip())
        for kind, a, b, c, d in SequenceMatcher(None, before, after).get_opcodes()
        if kind != "equal"
    )
    return [edit for edit in edits if edit.before != edit.after]
