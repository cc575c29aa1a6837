"""What the prediction server knows of a deployment, and the one query that it ever makes."""

from dataclasses import dataclass

from django.db import Error, connection


@dataclass(frozen=True)
class Route:
    key_digest: str
    version: int
    predictor: str
    stopped: bool


def read_routes() -> dict[str, Route]:
    """Plain SQL, because the models would bring every app of the site into this process."""
    try:
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT slug, key_digest, version, predictor, stopped FROM serving_deployment"
            )
            return {slug: Route(*fields) for slug, *fields in cursor.fetchall()}
    except Error:
        # A dropped connection stays dropped; the next read opens a new one.
        connection.close()
        raise
