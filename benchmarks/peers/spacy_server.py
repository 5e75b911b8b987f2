"""spaCy behind FastAPI, as its users write it: `MODEL threads|loop|idle`.

When idle it tags nothing, which shows what HTTP alone costs.
"""

import socket
import sys

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel


class Query(BaseModel):
    text: str


def main(folder: str, manner: str) -> None:
    # spaCy imports PyTorch if it is installed, a cost that its users need not pay.
    sys.modules["torch"] = None
    import spacy

    nlp, app = spacy.load(folder), FastAPI()

    def tag(query: Query) -> dict:
        entities = [
            {"start": e.start_char, "end": e.end_char, "label": e.label_, "text": e.text}
            for e in nlp(query.text).ents
        ]
        return {"text": query.text, "entities": entities}

    async def tag_in_loop(query: Query) -> dict:
        return tag(query)

    async def idle(query: Query) -> dict:
        return {"text": query.text, "entities": []}

    app.post("/tag")({"threads": tag, "loop": tag_in_loop, "idle": idle}[manner])
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


if __name__ == "__main__":
    main(*sys.argv[1:])
