"""One deployment's OpenAPI document. Both servers use this module."""

from collections.abc import Sequence

from diagnostics import limits
from diagnostics.columns import Column
from diagnostics.target import Target

Json = dict[str, object]

_TEXT: Json = {"type": "string"}
_REFUSALS = {
    "400": "The rows cannot be read. `field` names the row, counted from 0, and the column.",
    "401": "The key is missing, wrong or revoked.",
    "403": "The deployment is stopped.",
    "413": f"More rows than `maxItems`, or more than {limits.PREDICT_BYTES // limits.MB} MB.",
    "429": "The rate limit is used up.",
    "503": "The model cannot answer just now.",
}


def document(
    predict_url: str,
    version: int,
    inputs: Sequence[Column],
    target: Target,
    hosted: bool = True,
    pretrained: bool = False,
) -> Json:
    """An exported model is not `hosted`: its key is optional, and nothing stops or limits it."""
    responses = {"200": _response("A prediction for each row, in order.", "Answer")}
    responses |= {status: _response(why, "Refusal") for status, why in _REFUSALS.items()}
    for status in "429", "503":
        seconds = {"description": "Seconds to wait.", "schema": {"type": "integer"}}
        responses[status]["headers"] = {"Retry-After": seconds}
    if not hosted:
        del responses["403"], responses["429"]
    most = limits.PREDICT_PRETRAINED_ROWS if pretrained else limits.PREDICT_ROWS
    operation = {
        "operationId": "predict",
        "summary": "Predict for one row or many",
        "security": [{"key": []}] if hosted else [{"key": []}, {}],
        "requestBody": {"required": True, "content": _bodies(inputs, most)},
        "responses": responses,
    }
    schemas = {
        "Row": _object({column.name: _cell(column) for column in inputs}),
        "Answer": _answer(target, hosted),
        "Refusal": _object({"detail": _TEXT}, field={"type": ["string", "null"]}),
    }
    paths: Json = {"/predict": {"post": operation}}
    if hosted:
        paths["/labels"] = {"post": _labelling(target, responses)}
        schemas["Kept"] = _object({"kept": {"type": "integer"}})
    return {
        "openapi": "3.1.0",
        "info": {"title": f"Predict {target.column}", "version": str(version)},
        "servers": [{"url": predict_url.removesuffix("/predict")}],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _labelling(target: Target, responses: dict[str, Json]) -> Json:
    answer_id = _TEXT | {"pattern": "^[0-9a-f]{24}$", "description": "The answer's `id`."}
    labels = _list(_label(target)) | {
        "maxItems": limits.PREDICT_ROWS,
        "description": "One for each row of that request, in order. Null is not known.",
    }
    sent = {"application/json": {"schema": _object({"id": answer_id, "labels": labels})}}
    refused = "The labels do not fit that answer, it is no longer kept, or the team keeps none."
    return {
        "operationId": "sendLabels",
        "summary": "Tell what was true for an earlier answer",
        "security": [{"key": []}],
        "requestBody": {"required": True, "content": sent},
        "responses": responses
        | {
            "200": _response("How many labels were kept.", "Kept"),
            "400": _response(refused, "Refusal"),
        },
    }


def _label(target: Target) -> Json:
    known = _prediction(target)
    if target.labels:
        known = _object({}, **{it.column: _label(it) for it in target.labels})
    return {"anyOf": [known, {"type": "null"}]}


def _bodies(inputs: Sequence[Column], most: int) -> Json:
    rows = _list(_named("Row")) | {"maxItems": most}
    bodies: Json = {"application/json": {"schema": _object({"rows": rows})}}
    files = _list(_TEXT | {"format": "binary"}) | {"minItems": 1}
    if images := {column.name: files for column in inputs if column.type == "image"}:
        others = _TEXT | {"description": "A JSON list of each row's other cells."}
        form = images if len(images) == len(inputs) else images | {"rows": others}
        bodies["multipart/form-data"] = {"schema": _object(form)}
    return bodies


def _cell(column: Column) -> Json:
    """Null is a missing value in any column."""
    text: Json = {"type": ["string", "null"]}
    match column.type:
        case "number":
            return {"type": ["number", "null"]}
        case "boolean" if column.words:
            no, yes = column.words
            about = f"True is also “{yes}”, and false “{no}”."
            return {"type": ["boolean", "string", "null"], "description": about}
        case "category":
            return text | {"description": "A category. One that was not learnt gets a warning."}
        case "date":
            return text | {"description": "A date in ISO 8601.", "examples": ["2026-03-31"]}
        case "image":
            return text | {"contentEncoding": "base64", "description": "An image file."}
    return text


def _answer(target: Target, hosted: bool) -> Json:
    use = " when you send its true labels" if hosted else ""
    number: Json = {"type": "number"}
    return _object(
        {
            "predictions": _list(_prediction(target)),
            "classes": _list(_TEXT) | {"description": "The order of the probabilities."},
            "probabilities": _list(_list(number)) | {"type": ["array", "null"]},
            "version": {"type": "integer", "description": "The version that answered."},
            "warnings": _list(_TEXT),
            "id": _TEXT | {"description": f"Names this answer{use}."},
        }
    )


def _prediction(target: Target) -> Json:
    if target.labels:
        return _object({label.column: _prediction(label) for label in target.labels})
    return _TEXT | {"enum": list(target.classes)} if target.classes else {"type": "number"}


def _response(description: str, schema: str) -> Json:
    return {"description": description, "content": {"application/json": {"schema": _named(schema)}}}


def _object(required: dict[str, Json], /, **optional: Json) -> Json:
    return {"type": "object", "required": list(required), "properties": required | optional}


def _list(items: Json) -> Json:
    return {"type": "array", "items": items}


def _named(schema: str) -> Json:
    return {"$ref": f"#/components/schemas/{schema}"}
