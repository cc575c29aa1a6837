"""The usual way to serve a course model, with the shortcuts that a careful team would take.

It skips pydantic, the thread pool and a second pass for the labels, and checks no key.
"""

import orjson
from fastapi import FastAPI, Request, Response
from pipeline import inputs, load

app, pipeline = FastAPI(), load()


@app.post("/predict")
async def predict(request: Request) -> Response:
    probabilities = pipeline.predict_proba(inputs(orjson.loads(await request.body())["rows"]))
    labels = pipeline.classes_[probabilities.argmax(axis=1)]
    answer = {"predictions": labels.tolist(), "probabilities": probabilities.tolist()}
    return Response(orjson.dumps(answer), media_type="application/json")
