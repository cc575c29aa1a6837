import secrets
from dataclasses import replace

import msgspec
import numpy as np

from diagnostics.finding import leaking_columns
from diagnostics.labels.out_of_fold import out_of_sample
from diagnostics.labels.queue import make_queue
from diagnostics.labels.spelling import spell
from diagnostics.progress import between
from diagnostics.scoring import UNSEALED, Scorer
from diagnostics.split import PARTS, Part
from diagnostics.table import Table
from diagnostics.tallying.examples.describing import describe
from diagnostics.tallying.examples.example import Example, Passage, Value
from projects.datasets.models import Split
from projects.datasets.seal import seal_on
from projects.jobs.work import Work
from projects.runs.actions import evaluation_of
from projects.runs.private.showing import furnished
from projects.runs.transfer.embeddings import embeddings_of
from projects.tallies.labels.models import Kind, Labelling, Question, Reply


def draw(labelling_id: int, work: Work) -> None:
    """Chooses the rows and stores what each shows, so that answering never opens the table."""
    labelling = Labelling.objects.select_related("run__split__dataset").get(pk=labelling_id)
    run, seed = labelling.run, secrets.randbits(32)
    table, split, target = run.split.dataset.load(), run.split.load(), run.split.target
    goal, outputs = run.aim(evaluation_of(run).goal), run.load_outputs()
    training = split.ids_in("train")
    if labelling.blind:
        part: Part = "test" if labelling.kind == Kind.TEST else "dev"
        scorer = Scorer.of(table, goal, split, (part,)).covered_by(outputs.predictions)
        places = np.random.default_rng(seed).permutation(len(scorer.ids))[: labelling.size]
        at_random = np.ones(len(places), bool)
        shown = _without_giveaways(table, run.split)
        described = describe(shown, target, outputs, scorer.ids[places], training[:100])
        examples = [_blind(example) for example in furnished(run, described)]
    else:
        recipe = None if run.recipe.claims else run.recipe_to_fit()
        fitting, describing = between(work.progress, 0, 0.8), between(work.progress, 0.8, 1)
        with embeddings_of(run.project_id):
            outputs = out_of_sample(table, target, split, recipe, outputs, fitting)
        scorer = Scorer.of(table, goal, split, UNSEALED).covered_by(outputs.predictions)
        rows = scorer.rows(outputs.predictions, outputs.classes)
        queue = make_queue(rows, scorer.inside("dev"), labelling.size, seed)
        places, at_random = queue.places, queue.at_random
        described = describe(table, target, outputs, scorer.ids[places], training, describing)
        examples = furnished(run, described)
    questions = [
        Question(
            labelling=labelling,
            number=at + 1,
            row=example.row,
            part=PARTS[scorer.parts[place]],
            at_random=bool(at_random[at]),
            label=spell(scorer.labelled.actual[place], target.classes),
            stored_example=msgspec.to_builtins(example),
        )
        for at, (place, example) in enumerate(zip(places, examples, strict=True))
    ]
    with work.committing():
        Question.objects.bulk_create(questions, batch_size=100)
        if labelling.kind != Kind.HUMANS:
            Reply.objects.bulk_create(_earlier_replies(labelling, questions))


def _without_giveaways(table: Table, split: Split) -> Table:
    """Ids, such as an image's path, and leaking columns would tell the label."""
    hidden = {*leaking_columns(split.findings), *seal_on(split.dataset).columns}
    hidden |= {*split.left_out, *split.plan.not_inputs}
    kept = tuple(
        column
        for column in table.columns
        if column.name == split.target.column or not (column.type == "id" or column.name in hidden)
    )
    return replace(table, columns=kept)


def _blind(example: Example) -> Example:
    return Example(
        example.row,
        example.target,
        label="",
        predicted="",
        image=example.image,
        sound=example.sound,
        passages=tuple(Passage(it.column, ((it.text, ""),)) for it in example.passages),
        values=tuple(Value(it.column, it.text) for it in example.values),
        columns_left_out=example.columns_left_out,
    )


def _earlier_replies(labelling: Labelling, questions: list[Question]) -> list[Reply]:
    """Nobody is asked again about a row that an earlier review of the same data has covered."""
    split, asked = labelling.run.split, {question.row: question for question in questions}
    earlier = Reply.objects.filter(
        question__labelling__project=labelling.project_id,
        question__labelling__kind=labelling.kind,
        question__labelling__run__split__dataset__lineage=split.dataset.lineage,
        question__labelling__run__split__stored_target=split.stored_target,
        question__row__in=asked,
    )
    said = earlier.order_by("saved").values_list("question__row", "by", "label", "saved")
    latest = {(row, by): (label, saved) for row, by, label, saved in said}
    return [
        Reply(question=asked[row], by_id=by, label=label, saved=saved)
        for (row, by), (label, saved) in latest.items()
    ]
