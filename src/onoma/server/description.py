"""The OpenAPI description."""

from typing import Any

import msgspec

from onoma.server.messages import Document, Health, Info, ManyTexts, OneText, Refusal

_REFUSALS = {
    400: "The body is not JSON in UTF-8.",
    401: "The API key is missing or wrong.",
    403: "The Host header is not this machine's, or the request is from another site's page.",
    408: "The body stalled.",
    413: "The body is too large, or holds too many texts.",
    422: "The JSON has another shape, or a rule ran out of time on a text.",
    503: "The queue is full. Try again after Retry-After seconds.",
}


def describe(version: str, keyed: bool) -> dict[str, Any]:
    kinds = [OneText, ManyTexts, Document, list[Document], Info, Health, Refusal]
    place = "#/components/schemas/{name}"
    references, schemas = msgspec.json.schema_components(kinds, ref_template=place)
    one, many, document, documents, info, health, refusal = references
    schemas["Entity"]["description"] = "`fragments` appears only if it is discontinuous."
    schemas["Entity"]["required"].append("text")

    def operation(name: str, summary: str, content: Any, *statuses: int) -> dict[str, Any]:
        responses = {"200": {"description": summary, "content": content}}
        for status in statuses:
            if keyed or status != 401:
                responses[str(status)] = {
                    "description": _REFUSALS[status],
                    "content": _json(refusal),
                }
        security: list[object] = [{"key": []}] if "401" in responses else []
        return {
            "operationId": name,
            "summary": summary,
            "responses": responses,
            "security": security,
        }

    tag = operation("tag", "The entities", _json({"oneOf": [document, documents]}), *_REFUSALS)
    tag["requestBody"] = {"required": True, "content": _json({"oneOf": [one, many]})}
    text = {"text/plain": {"schema": {"type": "string"}}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Onoma", "summary": "Named-entity recognition.", "version": version},
        "paths": {
            "/tag": {"post": tag},
            "/info": {"get": operation("info", "The model and the limits", _json(info), 401, 403)},
            "/health": {"get": operation("health", "The server is ready", _json(health), 403)},
            "/metrics": {"get": operation("metrics", "Figures for Prometheus", text, 401, 403)},
        },
        "components": {
            "schemas": schemas,
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}} if keyed else {},
        },
    }


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}
