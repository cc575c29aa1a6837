"""The staff's pages in a course of 100 teams and 10,000 runs, against an empty signed-in page."""

import statistics
from functools import partial

import psycopg

from benchmarks.harness import Skipped, seconds, show, side_by_side
from tests.crowd import Student, sign_up
from tests.examples import as_csv, customers
from tests.servers import POSTGRES, new_database
from tests.stack import Stack, running_stack

RUNS_BY_TEAM = [2_000] + [81] * 80 + [80] * 19
REPEATS = 60
_RUN_ENDS = "UPDATE jobs_job SET ended = now() WHERE project_id IN ({})"
_TEAMS = "SELECT id FROM teams_project WHERE course_id IS NOT NULL ORDER BY id DESC LIMIT %s"


def main() -> None:
    try:
        psycopg.connect(POSTGRES, connect_timeout=5).close()
    except psycopg.OperationalError as error:
        raise Skipped("it needs Postgres (TEST_POSTGRES_URL)") from error
    with (
        new_database() as url,
        running_stack(DATABASE_URL=url) as stack,
        psycopg.connect(url, autocommit=True) as database,
    ):
        teacher, newcomer = sign_up(stack), sign_up(stack, "newcomer@example.org")
        paths = fill(stack, teacher, RUNS_BY_TEAM)
        database.execute("VACUUM ANALYZE")
        visits = [
            partial(newcomer.read, "/"),
            *(partial(teacher.read, it) for it in paths.values()),
        ]
        side_by_side(*visits, repeats=10)
        empty, *times = side_by_side(*visits, repeats=REPEATS)
        rows = list(zip(paths, times, strict=True))

        def board_after(teams: int) -> float:
            database.execute(_RUN_ENDS.format(_TEAMS), [teams])
            return seconds(visits[1])

        # Normally the worker has renewed these lines, and the visit is the ordinary one above.
        for teams, whose in ((1, "one team's"), (len(RUNS_BY_TEAM), "every team's")):
            spent = statistics.median(board_after(teams) for _ in range(9))
            rows.append((f"board, when it must work out {whose} line itself", spent))
    show(
        f"{len(RUNS_BY_TEAM)} teams and {sum(RUNS_BY_TEAM):,} runs on Postgres "
        "(the empty page is the home of someone with no project)",
        ["page", "ms", "empty page, ms", "ratio (at most 5)"],
        [(name, 1000 * spent, 1000 * empty, spent / empty) for name, spent in rows],
    )


def fill(stack: Stack, teacher: Student, runs_by_team: list[int]) -> dict[str, str]:
    """Trains a few models for real, and has them copied to every team."""
    file = stack.folder / "customers.csv"
    file.write_bytes(as_csv(customers(3_000)))
    project = teacher.ask("projects/", {"name": "Source"})["id"]
    dataset = teacher.make(f"projects/{project}/datasets/", file)["id"]
    teacher.ask(f"projects/{project}/goals/", {"target": "left", "reference": 0.1})
    split = teacher.make(f"datasets/{dataset}/splits/", {})["id"]
    for depth in (1, 2, 4, 9, None):
        recipe = {"model": "tree", "params": {"max_depth": depth}, "curve": True}
        run = teacher.make(f"splits/{split}/runs/", recipe)["id"]
    teacher.make(f"runs/{run}/tallies/", {"categories": ["Wrong label", "New customer", "Gaps"]})
    return stack.printed_by("benchmarks.rivals.large_course", project, *runs_by_team)
