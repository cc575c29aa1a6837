import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tests.crowd import predict, sign_up
from tests.examples import as_csv, customers
from tests.serving.conftest import ROW
from tests.stack import running_stack


def test_every_worker_writes_what_it_holds_when_the_server_stops():
    with running_stack("--workers", "2") as stack:
        caller = sign_up(stack)
        run = caller.diagnosed(as_csv(customers(100)), "left", "tree")
        made = caller.ask(f"runs/{run['id']}/deployments/", {})
        with ThreadPoolExecutor(8) as pool:
            assert set(pool.map(lambda _: predict(made, [ROW] * 3).status, range(40))) == {200}
        stack.stop()
        with closing(sqlite3.connect(stack.data_dir / "site.sqlite3")) as database:
            counted = "SELECT SUM(requests), SUM(predictions) FROM traffic_count WHERE span = 0"
            assert database.execute(counted).fetchone() == (40, 120)
            assert database.execute("SELECT COUNT(*) FROM traffic_keptrow").fetchone() == (120,)
