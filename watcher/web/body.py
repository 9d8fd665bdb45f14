"""Reads a request's body, within limits that bound the memory that parsing it can take."""

from typing import Annotated, TypeVar

import msgspec
from fastapi import Depends, HTTPException, Request

T = TypeVar("T")

MAX_BYTES = 4 << 20
MAX_VALUES = 250_000  # three bytes of JSON can become an object of a hundred


async def _read(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BYTES:
            raise too_large(f"the body is larger than {MAX_BYTES >> 20} MiB")
    # Every value but the first follows one of these. Text adds a few, which errs on the safe side.
    if sum(body.count(mark) for mark in (b",", b"[", b"{")) > MAX_VALUES:
        raise too_large(f"the body holds more than {MAX_VALUES:,} commas and opening brackets")
    return bytes(body)


RawBody = Annotated[bytes, Depends(_read)]


def too_large(problem: str) -> HTTPException:
    return HTTPException(413, f"{problem}, which is the limit; nothing of it was taken")


def parsed(body: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(body.removeprefix(b"\xef\xbb\xbf") or b"{}", type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise HTTPException(422, f"the body is not what this route takes: {error}") from None
