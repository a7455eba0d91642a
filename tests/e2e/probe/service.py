"""A small shop, served twice on loopback: under /faulty with its planted faults, and under /mended without.

Its argument is a folder with cert.pem and key.pem. It writes its ports there: HTTP, HTTPS, and one that refuses.
"""

import asyncio
import socket
import sys
import traceback
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated, Any

import uvicorn
from fastapi import FastAPI, Header, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse, RedirectResponse, StreamingResponse
from pydantic import BaseModel

TOKEN = "ticket-8f3a1c"
HERE = Path(__file__).parent


class Order(BaseModel):
    title: str
    quantity: int


def shop(is_faulty: bool) -> FastAPI:
    app = FastAPI()

    @app.exception_handler(RequestValidationError)
    def refuse(_: Request, error: RequestValidationError) -> PlainTextResponse:
        is_malformed = any(cause["type"] == "json_invalid" for cause in error.errors())
        return PlainTextResponse("".join(traceback.format_exception(error)) if is_faulty and is_malformed else "", 422)

    @app.post("/login")
    def log_in(login: dict[str, str]) -> JSONResponse:
        if login.get("password") != "open sesame":
            raise HTTPException(401)
        return JSONResponse({"token": TOKEN}, headers={"Set-Cookie": "visit=first-of-many; Path=/"})

    @app.post("/orders", status_code=201)
    def place(order: Order, authorization: Annotated[str, Header()] = "") -> dict[str, Any]:
        if not authorization or (authorization != f"Bearer {TOKEN}" and not is_faulty):
            raise HTTPException(401)
        if order.quantity < 1 and not is_faulty:
            raise HTTPException(422)
        return {"id": 7, "title": order.title, "unit_price": 60 // order.quantity}

    @app.get("/orders/7")
    def read(request: Request) -> JSONResponse:
        items = [{"id": 1, "price": 0.1}, {"id": True if is_faulty else 2, "price": 0.2}]
        order = {"id": 7, "items": items, "total": 0.4 if is_faulty else 0.3, "state": "open", "paid": False}
        order |= {"mail": "ann" if is_faulty else "ann@shop.test", "visit": request.cookies.get("visit")}
        return JSONResponse(order, headers={"X-Count": "2"}, media_type="text/plain" if is_faulty else None)

    @app.get("/health")
    def health() -> dict[str, float]:
        return {"load": 1 / (0 if is_faulty else 1)}

    @app.get("/page")
    def page() -> HTMLResponse:
        return HTMLResponse((HERE / ("faulty.html" if is_faulty else "mended.html")).read_text())

    return app


root = FastAPI()
root.mount("/faulty", shop(True))
root.mount("/mended", shop(False))


@root.get("/slow")
async def slow() -> None:
    await asyncio.sleep(60)


@root.get("/endless")
def endless(pause: float = 0) -> StreamingResponse:
    async def chunks() -> AsyncIterator[bytes]:
        while True:
            yield b" " * (1 if pause else 65536)
            await asyncio.sleep(pause)

    return StreamingResponse(chunks(), media_type="application/json")


@root.get("/secure")
def secure() -> RedirectResponse:
    return RedirectResponse(f"https://127.0.0.1:{ports[1]}/mended/health")


@root.get("/busy")
def busy() -> HTMLResponse:
    return HTMLResponse("<script>for (;;);</script>")


@root.get("/embeds")
def embeds() -> HTMLResponse:
    return HTMLResponse('<img alt="" src="/secure">')


async def serve(folder: Path) -> None:
    plain = uvicorn.Config(root, log_level="critical")
    tls = uvicorn.Config(root, log_level="critical", ssl_certfile=folder / "cert.pem", ssl_keyfile=folder / "key.pem")
    for listener in sockets[:2]:
        listener.listen()
    (folder / "ports").write_text(" ".join(map(str, ports)) + "\n")
    await asyncio.gather(uvicorn.Server(plain).serve(sockets[:1]), uvicorn.Server(tls).serve(sockets[1:2]))


sockets = [socket.socket() for _ in range(3)]
for each in sockets:
    each.bind(("127.0.0.1", 0))
ports = [each.getsockname()[1] for each in sockets]
asyncio.run(serve(Path(sys.argv[1])))
