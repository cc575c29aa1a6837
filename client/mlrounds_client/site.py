import getpass
import os
from dataclasses import dataclass

from mlrounds_client.connection import Connection, Unreachable
from mlrounds_client.project import Project
from mlrounds_client.results import progress_line
from mlrounds_client.split import Split
from mlrounds_client.uploading import upload_images


@dataclass(frozen=True)
class Site:
    connection: Connection

    def split(self, id: int) -> Split:
        """`id` is in the address of the split's page, and in the project's ready snippet."""
        with progress_line() as show:
            file = self.connection.download(f"/api/v1/splits/{id}/rows.parquet", show)
        return Split(file, self.connection)

    def project(self, id: int) -> Project:
        """For data that cannot be uploaded. `id` is in the address of the project's page."""
        return Project(id, self.connection)

    def upload_images(self, project: int, folder: str | os.PathLike[str]) -> str:
        """Makes a dataset of a folder with a folder for each class. Gives its page's address."""
        return upload_images(self.connection, project, folder)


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
