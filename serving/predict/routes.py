"""What the prediction server knows of a deployment, and the one query that it ever makes."""

from collections import defaultdict
from dataclasses import dataclass

from django.conf import settings
from django.db import Error, connection

_QUERY = """
    SELECT k.digest, d.origins, d.rate_limit, d.slug, d.id, v.id, v.number, v.predictor,
           v.memory_bytes, d.stopped, d.keeps_requests, d.keep_days
    FROM serving_deployment d
    JOIN serving_version v ON v.deployment_id = d.id AND v.number = d.version
    JOIN teams_project p ON p.id = d.project_id AND p.deleted IS NULL
    LEFT JOIN serving_key k ON k.deployment_id = d.id
"""


@dataclass(frozen=True, slots=True)
class Route:
    slug: str
    deployment_id: int
    version_id: int
    version: int
    # A name in the default storage.
    predictor: str
    memory_bytes: int = 0
    stopped: bool = False
    keeps_requests: bool = True
    keep_days: int = 30
    rate_limit: int | None = None
    origins: frozenset[str] = frozenset()
    key_digests: frozenset[str] = frozenset()


def limit_in_force(own: int | None) -> int | None:
    """The operator's cap also binds deployments that were made before it was set."""
    return min(filter(None, (own, settings.PREDICT_RATE_CAP)), default=None)


def read_routes() -> dict[str, Route]:
    """Plain SQL, because the models would bring every app of the site into this process."""
    try:
        with connection.cursor() as cursor:
            cursor.execute(_QUERY)
            rows = cursor.fetchall()
    except Error:
        # A dropped connection stays dropped; the next read opens a new one.
        connection.close()
        raise
    digests = defaultdict(list)
    for digest, *deployment in rows:
        digests[tuple(deployment)].append(digest)
    routes = (
        Route(  # type: ignore[misc]
            *fields,
            rate_limit=limit_in_force(rate_limit),
            origins=frozenset(origins.split()),
            key_digests=frozenset(filter(None, found)),
        )
        for (origins, rate_limit, *fields), found in digests.items()
    )
    return {route.slug: route for route in routes}
