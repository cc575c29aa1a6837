"""A judgement in words: the summary, the stages and the notes."""

from dataclasses import dataclass

from diagnostics.estimate import Estimate
from diagnostics.finding import Finding
from diagnostics.gaps import Ladder
from diagnostics.goal import Metric
from diagnostics.metrics.digits import format_error, format_gap
from diagnostics.metrics.measuring import Measured
from diagnostics.report import Fault, Stage, Status, Summary
from diagnostics.verdict import MATTERS, Judgement

PROBLEMS: dict[Fault, str] = {
    "bias": "underfits",
    "variance": "overfits",
    "mismatch": "was trained on data unlike dev",
}
GAP_TITLES: dict[Fault, str] = {
    "bias": "avoidable bias",
    "variance": "variance",
    "mismatch": "data mismatch",
}
STAGE_TITLES = {
    1: "Fits the training set",
    2: "Holds on dev",
    3: "Holds on test",
    4: "Holds in use",
}


def first_flaw(findings: tuple[Finding, ...]) -> Finding | None:
    """A finding that makes the scores wrong, and so comes before any verdict on them."""
    return next((finding for finding in findings if finding.severity == "fault"), None)


@dataclass(frozen=True)
class Teller:
    metric: Metric
    ladder: Ladder
    judgement: Judgement
    # The ladder's last rung is then not the dev error that tables show.
    out_of_fold: bool = False

    def summary(self, findings: tuple[Finding, ...]) -> Summary:
        faults, flaw = self.judgement.faults, first_flaw(findings)
        problems = ", and ".join(PROBLEMS[fault] for fault in faults)
        told = (
            Summary(f"Your model {problems}.", self._fault(faults[0]))
            if faults
            else self._no_fault()
        )
        if flaw:
            headline = f"{flaw.title}, so do not trust these scores yet."
            if faults or self.ladder.dev is None:
                return Summary(headline, told.sentence)
            unseen = self._does(self.ladder.dev, "held-out rows")
            return Summary(headline, f"{unseen}, which may say little about how it does in use.")
        if not faults and any(it.code == "no-better-than-baseline" for it in findings):
            return Summary("Your model is not clearly better than guessing.", told.sentence)
        return told

    def stages(self) -> tuple[Stage, ...]:
        return (
            self._stage(1, "bias"),
            self._stage(2, "variance", "mismatch"),
            Stage(3, STAGE_TITLES[3], "unknown", "Test is looked at once, when tuning is over."),
            Stage(4, STAGE_TITLES[4], "unknown", "This takes labelled rows from real use."),
        )

    def notes(self) -> list[str]:
        ladder, judgement, notes = self.ladder, self.judgement, []
        if judgement.reference_beaten and ladder.reference:
            notes.append(
                f"On rows it has not seen, this model or a baseline clearly beats "
                f"{ladder.reference.floor.who} ({self._shown(ladder.reference.measured)}). That "
                "level is no floor, so the baselines stand in for it. Check for a leak first."
            )
        mismatch = ladder.gaps(None).mismatch
        if mismatch and ladder.dev:
            if mismatch.below_zero and -mismatch.value >= MATTERS * ladder.dev.error.value:
                notes.append(
                    f"Dev is easier than the training mix: {self._shown(ladder.dev)} against "
                    f"{self._shown(ladder.train_dev)} on train-dev."
                )
            two_levels = ladder.dev_reference and ladder.dev_reference is not ladder.reference
            if judgement.statuses.get("mismatch") == "failed" and not two_levels:
                notes.append(
                    "Dev may simply be harder. Add a human level measured on data like dev to "
                    "learn how much of the mismatch can be won back."
                )
        return notes

    def _fault(self, fault: Fault) -> str:
        ladder, floor = self.ladder, self.judgement.floor
        if fault == "mismatch":
            return (
                f"{self._does(ladder.train_dev, 'new rows like its training data')} but "
                f"{self._and(ladder.dev, 'dev rows')}, so what it learnt does not carry over."
            )
        own = self._does(ladder.train, "its own training rows")
        if fault == "bias":
            unseen = "" if self.judgement.has_stated_floor else " on rows it has never seen"
            return f"{own}, {self._against_floor()}{unseen}, so it is missing part of the pattern."
        both = f"{own} but {self._and(ladder.held_out, self._unseen)}"
        if self.judgement.won_back_by == "more data" or floor is None:
            return f"{both}, and it is still improving as it gets more data."
        return f"{both}, {self._against_floor()}, so some of what it learnt is only memorised."

    def _no_fault(self) -> Summary:
        ladder, judgement = self.ladder, self.judgement
        if ladder.dev is None:
            return Summary(
                "This run cannot be scored.",
                f"{self.metric.title} is undefined on the dev rows, so there is no gap to measure.",
            )
        unseen = self._does(ladder.dev, self._unseen)
        if ladder.train is None or ladder.held_out is None:
            lacking = "train-dev" if ladder.train else "training"
            return Summary(
                "There is no verdict yet.",
                f"{unseen}, but finding the cause also takes its error on {lacking} rows.",
            )
        own = self._does(ladder.train, "its own training rows")
        both = f"{own} and {self._and(ladder.dev, self._unseen)}"
        if judgement.has_stated_floor:
            both += f", {self._against_floor()}"
        if judgement.verdict == "healthy":
            return Summary("Your model is healthy.", f"{both}, so little is left to win.")
        if judgement.has_stated_floor:
            return Summary(
                "There are too few rows to tell.",
                f"{both}, and gaps of that size could be luck or could matter.",
            )
        if judgement.reference_beaten and ladder.reference:
            people = f"{self._shown(ladder.reference.measured)} for {ladder.reference.floor.who}"
            return Summary(
                "The human level has been passed.",
                f"{both}; the {people} is no longer a floor, so nothing says how much is left.",
            )
        gap = judgement.winnable.variance
        if gap and gap.above_zero and gap.value >= MATTERS * ladder.dev.error.value:
            return Summary(
                "Your model may overfit.",
                f"{both}, but such a gap cannot always be closed; to learn whether this one can, "
                "try a change or say how well people do at this task.",
            )
        return Summary(
            "No fault shows yet.",
            f"{both}, and no baseline clearly does much better; to learn whether more can be won, "
            "say how well people do at this task."
            if judgement.floor and judgement.won_back_by != "baseline"
            else f"{both}; to learn how much can be won, say how well people do at this task.",
        )

    def _stage(self, number: int, *faults: Fault) -> Stage:
        statuses = {
            it: self.judgement.statuses[it] for it in faults if it in self.judgement.statuses
        }
        status: Status = "unknown"
        if "failed" in statuses.values():
            status = "failed"
        elif faults[0] in statuses and "unknown" not in statuses.values():
            status = "passed"
        details = [self._detail(fault, it) for fault, it in statuses.items()]
        return Stage(number, STAGE_TITLES[number], status, " ".join(details) or "Not measured.")

    def _detail(self, fault: Fault, status: Status) -> str:
        gap: Estimate | None = getattr(self.judgement.winnable, fault)
        title, stated = GAP_TITLES[fault].capitalize(), self.judgement.has_stated_floor
        if fault == "bias" and not stated and status != "failed":
            if status == "passed":
                return "Its training error is next to nothing."
            return "Without a human level, nothing says how low the training error could go."
        assert gap is not None
        size = format_gap(self.metric.name, gap, interval=True)
        plain = getattr(self.ladder.gaps(self.judgement.floor), fault)
        if status == "passed" and gap.value == 0:
            return f"There is no {GAP_TITLES[fault]} to win back."
        if status == "failed" and stated and plain.value > gap.value:
            whole = format_gap(self.metric.name, plain)
            return f"{title} is {whole}, of which {size} can be won back."
        if status == "failed":
            bound = "" if stated else {"bias": "at least ", "variance": "up to "}.get(fault, "")
            return f"{title} is {bound}{size}."
        if status == "passed":
            return f"{title} is small: {size}."
        if fault == "variance" and not stated and gap.above_zero:
            return f"The gap is {size}, but it is not yet clear that it can be won back."
        return f"{title} is {size}: neither clearly there nor clearly small."

    def _against_floor(self) -> str:
        assert self.judgement.floor is not None
        level = self.judgement.floor
        return f"against {self._shown(level.measured)} for {level.floor.who}"

    @property
    def _unseen(self) -> str:
        return "rows it has not seen" + " (out of fold)" * self.out_of_fold

    @property
    def _counts_rows(self) -> bool:
        return self.metric == Metric("accuracy")

    def _does(self, rung: Measured | None, rows: str) -> str:
        if self._counts_rows:
            return f"It gets {self._shown(rung)} of {rows} wrong"
        return f"Its {self.metric.kind.error_title} is {self._shown(rung)} on {rows}"

    def _and(self, rung: Measured | None, rows: str) -> str:
        return f"{self._shown(rung)} {'of' if self._counts_rows else 'on'} {rows}"

    def _shown(self, rung: Measured | None) -> str:
        return format_error(self.metric.name, rung.error) if rung else "undefined"
