import getpass
import io
import os
from dataclasses import dataclass

from mlrounds_client.connection import Connection, Unreachable
from mlrounds_client.split import Split


@dataclass(frozen=True)
class Site:
    connection: Connection

    def split(self, id: int) -> Split:
        """`id` is in the address of the split's page, and in the project's ready snippet."""
        reply = self.connection.ask("GET", f"/api/v1/splits/{id}/rows.parquet")
        return Split(io.BytesIO(reply.content), self.connection)


def sign_in(url: str, token: str | None = None) -> Site:
    """Without `token` or MLROUNDS_TOKEN it asks for one, which keeps it out of the notebook."""
    token = token or os.environ.get("MLROUNDS_TOKEN")
    connection = Connection(url, token or getpass.getpass(f"A token from {url}/account/: "))
    try:
        connection.ask("GET", "/api/v1/projects/?limit=1")
    except Unreachable as error:
        raise Unreachable(
            f"{error} Download the split as Parquet in your browser, and use open_split(path)."
        ) from error
    return Site(connection)
