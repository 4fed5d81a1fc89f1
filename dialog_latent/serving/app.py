"""The routes. The server keeps nothing between requests: each one carries its own history."""

import asyncio
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dialog_latent.errors import UserError
from dialog_latent.serving import limits
from dialog_latent.serving.worker import Worker

if TYPE_CHECKING:
    from fastapi import FastAPI, Request

_PAGE = {
    "/": ("index.html", "text/html"),
    "/app.js": ("app.js", "text/javascript"),
    "/style.css": ("style.css", "text/css"),
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_NO_TELEMETRY: Any = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)


def create_app(worker: Worker) -> "FastAPI":
    from fastapi import FastAPI, Request, Response
    from fastapi.middleware.trustedhost import TrustedHostMiddleware
    from fastapi.responses import JSONResponse
    from starlette.exceptions import HTTPException

    # FastAPI's pages of API docs would load scripts from another host.
    app = FastAPI(openapi_url=None, telemetry=_NO_TELEMETRY)
    # Keeps out a web site whose own name has been made to resolve to this machine.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    static = Path(__file__).with_name("static")
    page = {route: ((static / name).read_bytes(), kind) for route, (name, kind) in _PAGE.items()}

    @app.exception_handler(HTTPException)
    async def refuse(_: Request, error: HTTPException) -> Response:
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)

    @app.get("/api/models")
    async def describe() -> Response:
        return JSONResponse(_description(worker), headers=_HEADERS)

    @app.post("/api/{task}")
    async def predict(request: Request, task: str, model: str | None = None) -> Response:
        able = [name for name, served in worker.models.items() if task in served.predictors]
        if not able:
            raise HTTPException(404, f"no model here answers /api/{task}; see /api/models")
        if model is not None and model not in able:
            raise HTTPException(404, f"for /api/{task}, the model is one of: {', '.join(able)}")
        try:
            answer = worker.submit(model or able[0], task, await _body(request))
            return Response(
                await _unless_abandoned(answer, request), 200, _HEADERS, "application/json"
            )
        except UserError as error:
            raise HTTPException(400, str(error)) from None

    @app.get("/")
    @app.get("/app.js")
    @app.get("/style.css")
    async def page_file(request: Request) -> Response:
        content, kind = page[request.scope["path"]]
        return Response(content, 200, _HEADERS, kind)

    return app


def _description(worker: Worker) -> dict[str, Any]:
    return {
        "models": [
            {"name": name, "tasks": list(model.predictors), "defaults": model.defaults}
            for name, model in worker.models.items()
        ],
        "limits": {
            "bytes": limits.MAX_BYTES,
            "turns": limits.MAX_TURNS,
            "turn_characters": limits.MAX_TURN_CHARACTERS,
            "responses": limits.MAX_RESPONSES,
        },
    }


async def _unless_abandoned(work: Future[str], request: "Request") -> str:
    """Takes the work off the queue if its client hangs up first."""
    answer = asyncio.wrap_future(work)
    hang_up = asyncio.ensure_future(request.receive())  # Nothing else can follow the body.
    either: list[asyncio.Future[Any]] = [answer, hang_up]
    try:
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise UserError("the client has gone")
        return answer.result()
    finally:
        answer.cancel()
        hang_up.cancel()


async def _body(request: "Request") -> bytes:
    from starlette.exceptions import HTTPException
    from starlette.requests import ClientDisconnect

    # A page on another site cannot send this type without permission, which it never gets.
    kind = request.headers.get("content-type", "").partition(";")[0]
    if kind.strip().lower() != "application/json":
        raise HTTPException(415, "send the header Content-Type: application/json")
    too_large = HTTPException(413, f"the body is over the limit of {limits.MAX_BYTES} bytes")
    if int(request.headers.get("content-length", 0)) > limits.MAX_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limits.MAX_BYTES:
                raise too_large
    except ClientDisconnect:
        raise HTTPException(400, "the request ended early") from None
    return bytes(body)
