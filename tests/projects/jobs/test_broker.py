import sqlite3
from contextlib import closing

import pytest
from kombu import Connection


def test_messages_cross_connections_in_order_once_and_leave_no_row(settings, tmp_path):
    settings.JOB_BROKER_FILE = tmp_path / "an odd name?.sqlite3"
    transport = settings.CELERY_BROKER_TRANSPORT
    with Connection(transport=transport) as site, site.SimpleBuffer("mlrounds") as queue:
        queue.put("first")
        queue.put("second")
        with Connection(transport=transport) as worker, worker.SimpleBuffer("mlrounds") as inbox:
            assert [inbox.get_nowait().payload for _ in range(2)] == ["first", "second"]
            with pytest.raises(inbox.Empty):
                inbox.get_nowait()
    with closing(sqlite3.connect(settings.JOB_BROKER_FILE)) as file:
        assert file.execute("SELECT * FROM message").fetchall() == []
