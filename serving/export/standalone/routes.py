"""The one deployment, in the place of a site's table of them."""

from functools import cache

from serving import keys
from serving.export.standalone import layout, options
from serving.predict.routes import Route

SLUG = "model"


@cache
def route() -> Route:
    key = options.key()
    return Route(
        SLUG,
        deployment_id=0,
        version_id=0,
        version=layout.VERSION,
        predictor=layout.PREDICTOR,
        keeps_requests=False,
        origins=options.origins(),
        key_digests=frozenset([keys.digest(key)] if key else []),
    )


def read_routes() -> dict[str, Route]:
    return {SLUG: route()}
