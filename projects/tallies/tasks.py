from projects.jobs.work import Work
from projects.tallies.models import Tally
from projects.tallies.sampling import keep_examples, prepared


def prepare(tally_id: int, work: Work) -> None:
    """Stores what each example shows, so that the workbench never opens the table."""
    items = prepared(Tally.objects.get(pk=tally_id), work.progress)
    with work.committing():
        keep_examples(items)
