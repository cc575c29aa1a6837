"""What a label review has shown so far, and scores under both versions of the labels."""

from dataclasses import dataclass

from diagnostics.estimate import Estimate, PartError
from diagnostics.labels import weighing
from diagnostics.labels.spelling import relabelled
from diagnostics.labels.weighing import Impact, Pattern, Reviewed
from diagnostics.predictions import Outputs
from diagnostics.scoring import Scorer
from projects.runs.actions import evaluation_of
from projects.runs.models import Run
from projects.tallies.labels.fixing import Opinion, opinions_in, unreviewed_sample
from projects.tallies.labels.models import Kind, Labelling

RUNS_SHOWN = 5


@dataclass(frozen=True)
class BothScores:
    """A run's dev error."""

    run: Run
    original: PartError | None
    fixed: PartError | None


@dataclass(frozen=True)
class Weighed:
    metric: str
    # Of the dev labels.
    wrong_share: Estimate
    impact: Impact
    pattern: Pattern
    scores: list[BothScores]


@dataclass(frozen=True)
class Review:
    reviewed: int
    wrong: int
    sample_left: int
    proposed: list[Opinion]
    disputed: list[Opinion]
    # None for test, where any of it would be a look.
    weighed: Weighed | None


@dataclass(frozen=True)
class Provisional:
    """A run is scored on labels that were fixed before `review`'s random sample was finished."""

    review: Labelling
    metric: str
    scores: BothScores


def review_of(labelling: Labelling) -> Review:
    opinions = opinions_in(labelling)
    reviewed = [
        Reviewed(it.question.row, it.question.label, it.label) for it in opinions if it.label
    ]
    return Review(
        reviewed=len(opinions),
        wrong=sum(it.wrong for it in reviewed),
        sample_left=unreviewed_sample(labelling).count(),
        proposed=[it for it in opinions if it.proposed],
        disputed=[it for it in opinions if it.disputed],
        weighed=_weigh(labelling.run, reviewed) if reviewed and not labelling.blind else None,
    )


def provisional(run: Run) -> Provisional | None:
    dataset = run.split.dataset
    if dataset.version == 1 or run.evaluation is None:
        return None
    fixes = dataset.fixes.filter(column=run.split.target.column)
    unfinished = Labelling.objects.filter(
        project=run.project_id,
        kind=Kind.QUEUE,
        run__split__dataset__lineage=dataset.lineage,
        questions__at_random=True,
        questions__replies=None,
    )
    for review in unfinished.distinct().select_related("run__split__dataset").order_by("number"):
        its_own = fixes.filter(
            version__gt=review.run.split.dataset.version, row__in=review.questions.values("row")
        )
        # Newest first, so that a row fixed twice ends with the label that it began with.
        if original := dict(its_own.reverse().values_list("row", "was")):
            dev, outputs = scorer_of(run).on("dev"), run.load_outputs()
            scores = _both(run, outputs, relabelled(dev, original), dev)
            return Provisional(review, dev.metric.name, scores)
    return None


def scorer_of(run: Run) -> Scorer:
    goal = run.aim(evaluation_of(run).goal)
    return Scorer.of(run.split.dataset.load(goal.columns), goal, run.split.load())


def _weigh(run: Run, reviewed: list[Reviewed]) -> Weighed:
    scorer, outputs = scorer_of(run), run.load_outputs()
    dev, rows = scorer.on("dev"), scorer.labelled
    fixed = relabelled(dev, weighing.fixes_in(reviewed))
    others = run.split.runs.in_full().exclude(pk=run.pk).filter(evaluation__isnull=False)
    rivals = {it: it.load_outputs() for it in others.best_first()[: RUNS_SHOWN - 1]}
    if rivals:
        best = next(iter(rivals))
        name, rival = f"run {best.number}", rivals[best]
    else:
        name, rival = _baseline(run, outputs)
    counts = {label: int((rows.actual == at).sum()) for at, label in enumerate(rows.classes)}
    return Weighed(
        dev.metric.name,
        weighing.wrong_share(dev, outputs, reviewed),
        weighing.impact_on(dev, outputs, rival, name, reviewed),
        weighing.pattern_in(reviewed, counts),
        [_both(it, said, dev, fixed) for it, said in ({run: outputs} | rivals).items()],
    )


def _baseline(run: Run, outputs: Outputs) -> tuple[str, Outputs]:
    """The one that is not the run's own kind of model, which could be the very same fit."""
    baselines = outputs.baselines or run.split.load_baselines()
    name = min(baselines.predictions, key=lambda it: (it == run.recipe.model, it))
    return f"the {name} baseline", Outputs(baselines.classes, baselines.predictions[name])


def _both(run: Run, outputs: Outputs, original: Scorer, fixed: Scorer) -> BothScores:
    before, after = (it.measure(outputs.predictions, outputs.classes) for it in (original, fixed))
    return BothScores(run, before.error if before else None, after.error if after else None)
