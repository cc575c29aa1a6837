"""What has happened since a tally was drawn: later runs, another goal, fixed labels."""

from dataclasses import dataclass

import numpy as np

from diagnostics.errors import Refused
from diagnostics.tallying.changes import changes
from projects.datasets.fixing import newest_version
from projects.runs.actions import evaluation_of
from projects.runs.models import Run
from projects.tallies.answer import answer_of
from projects.tallies.models import Tally
from projects.tallies.sampling import scored_rows


@dataclass(frozen=True)
class Fixed:
    name: str
    fixed: int
    examples: int

    @property
    def share(self) -> float:
        return self.fixed / self.examples if self.examples else 0


@dataclass(frozen=True)
class Aftermath:
    categories: list[Fixed]
    # Over every dev row that both runs were judged on, tallied or not.
    compared: int
    fixed: int
    broke: int
    errors: int
    # The tallied run's dev rows that the later run does not have in its dev set.
    left_out: int
    # Compared rows whose label is not what it was.
    relabelled: int


def aftermath(tally: Tally, run: Run) -> Aftermath:
    goal, split = evaluation_of(run).goal, tally.run.split
    if run.split.dataset.lineage != split.dataset.lineage or not run.split.predicts(split.target):
        raise Refused(
            f"{run} has other data or another target than {tally.run}, so their rows cannot be "
            "compared.",
            field="run",
        )
    before, before_ids = scored_rows(tally.run, tally.goal, tally.label)["dev"]
    changed = changes(before, before_ids, *scored_rows(run, goal, tally.label)["dev"])
    return Aftermath(
        [
            Fixed(line.category.name, *changed.among(np.array(line.rows, np.int64)))
            for line in answer_of(tally).dev.lines
        ],
        compared=len(changed.compared),
        fixed=len(changed.fixed),
        broke=len(changed.broke),
        errors=changed.among(tally.populations["dev"].ids)[1],
        left_out=len(before_ids) - len(changed.compared),
        relabelled=changed.relabelled,
    )


def since_drawn(tally: Tally) -> list[str]:
    """What no longer holds of the goal and the labels that the tally's figures rest on."""
    then, now, news = tally.goal.value, (tally.project.goal or tally.goal).value, []
    if now.target.column != then.target.column:
        news.append(
            f"The goal is now to predict “{now.target.column}”, not “{then.target.column}”."
        )
    elif now.metric.title != then.metric.title:
        news.append(f"The goal's metric is now {now.metric.title}, not {then.metric.title}.")
    elif now.metric != then.metric:
        news.append(f"The settings of the goal's metric, {now.metric.title}, have changed.")
    dataset = tally.run.split.dataset
    fixes = newest_version(dataset).fixes.filter(version__gt=dataset.version)
    if fixes.filter(column=then.target.column).exists():
        news.append("Labels have been fixed in a newer version of the data.")
    return news
