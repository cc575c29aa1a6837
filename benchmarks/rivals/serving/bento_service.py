"""The pipeline as a BentoML service, without metrics or an access log."""

import os

import bentoml
from pipeline import inputs, load

service = bentoml.service(
    workers=int(os.environ["WORKERS"]),
    metrics={"enabled": False},
    logging={"access": {"enabled": False}},
)


@service
class Plain:
    def __init__(self) -> None:
        self.pipeline = load()

    # Asynchronous, which saves the trip to another thread.
    @bentoml.api
    async def predict(self, rows: list[dict]) -> list[list[float]]:
        return self.pipeline.predict_proba(inputs(rows)).tolist()


@service
class Batching:
    def __init__(self) -> None:
        self.pipeline = load()

    # The default of 100 rows would cut a large request into pieces.
    @bentoml.api(batchable=True, max_batch_size=10_000)
    async def predict(self, rows: list[dict]) -> list[list[float]]:
        return self.pipeline.predict_proba(inputs(rows)).tolist()
