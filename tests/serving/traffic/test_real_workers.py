import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from benchmarks.rivals.site import Caller
from tests.examples import as_csv, customers
from tests.serving.conftest import ROW
from tests.serving.test_real_server import status
from tests.stack import running_stack


def test_every_worker_writes_what_it_holds_when_the_server_stops():
    with running_stack("--workers", "2") as stack:
        caller, file = Caller(stack), stack.folder / "customers.csv"
        file.write_bytes(as_csv(customers(100)))
        made = caller.api(f"runs/{caller.diagnosed(file, 'left', 'tree')['id']}/deployments/", {})
        request = (made["predict_url"], made["key"], json.dumps({"rows": [ROW] * 3}).encode())
        with ThreadPoolExecutor(8) as pool:
            assert set(pool.map(lambda _: status(*request), range(40))) == {200}
        stack.stop()
        with closing(sqlite3.connect(stack.data_dir / "site.sqlite3")) as database:
            counted = "SELECT SUM(requests), SUM(predictions) FROM traffic_count WHERE span = 0"
            assert database.execute(counted).fetchone() == (40, 120)
            assert database.execute("SELECT COUNT(*) FROM traffic_keptrow").fetchone() == (120,)
