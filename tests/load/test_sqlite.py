from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from tests.crowd import enrol
from tests.examples import as_csv, customers
from tests.stack import running_stack

PEOPLE, EXAMPLES = 30, 10


def test_thirty_people_tally_at_once_while_a_worker_writes():
    with running_stack() as stack:
        [team] = enrol(stack, teams=1, seats=PEOPLE)
        first, together = team.students[0], Barrier(PEOPLE)
        split = first.split(team.project, as_csv(customers(1_000)), "left")
        run = first.make(f"splits/{split}/runs/", {"model": "tree"})["id"]
        tally = first.make(f"runs/{run}/tallies/", {"size": EXAMPLES, "categories": ["New"]})
        base, tick = f"/tallies/{tally['id']}", tally["categories"][0]["id"]

        def review(student):
            together.wait()
            yield student.page(f"{base}/examples/1/").status
            for number in range(1, EXAMPLES + 1):
                mark = {"ticks": tick, "note": "Seen.", "version": 0, "edition": 0}
                yield student.page(f"{base}/examples/{number}/mark/", mark).status

        for _ in range(3):
            first.api(f"splits/{split}/runs/", {"model": "tree"})
        with ThreadPoolExecutor(PEOPLE) as people:
            statuses = list(people.map(lambda it: set(review(it)), team.students))
        first.make(f"splits/{split}/runs/", {"model": "tree"})

        assert statuses == [{200}] * PEOPLE
        count = "from projects.tallies.models import Mark; print(Mark.objects.count())"
        assert stack.run("shell", "-v0", "-c", count).stdout.strip() == str(PEOPLE * EXAMPLES)
        assert "locked" not in stack.output
