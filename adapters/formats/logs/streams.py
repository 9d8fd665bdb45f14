"""Presents a log as JSON Lines, however it was compressed, encoded or laid out."""

import io
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO, NamedTuple, TextIO, cast

from adapters.formats.logs.arrays import array_lines, is_array
from adapters.formats.logs.compressed import MODULES, Decompressed
from adapters.formats.logs.tables import find_header, table_lines
from adapters.formats.text import MIB, encoding_of, is_wide, refuse_sqlite
from adapters.protocols import SourceError

MAX_CONVERTED_BYTES = 64 * MIB

_START_BYTES = 32 * 1024
_AS_BYTES = "latin-1"  # keeps each byte as it is: a record is decoded when it is parsed
_SURROGATE_BYTES = frozenset(range(0xD8, 0xDC))


class Stream(NamedTuple):
    file: BinaryIO
    unit: str = "line"  # what a line of the stream is in the file
    is_table: bool = False  # so only its line end shows that a record is whole


def as_lines(file: BinaryIO, path: str) -> Stream:
    """Raises SourceError past a limit. Reading it raises OSError."""
    file.seek(0)
    start = file.read(_START_BYTES)
    for magic, module in MODULES.items():
        if start and magic.startswith(start):  # the compressor has only just begun
            return Stream(io.BytesIO())
        if start.startswith(magic):
            file = cast(BinaryIO, io.BufferedReader(Decompressed(file, module)))
            start = file.read(_START_BYTES)
            break
    refuse_sqlite(path, start)
    encoding = _wide_encoding(start) or _AS_BYTES
    bom = BOM_UTF8 if encoding == _AS_BYTES else "\ufeff".encode(encoding)
    offset = len(bom) if start.startswith(bom) else 0
    text = io.TextIOWrapper(io.BytesIO(start[offset:]), encoding, "replace").read()
    converted = partial(_converted, file, path, offset, encoding)
    if is_array(text):
        return Stream(converted(array_lines), "record")
    if header := find_header(text, path):
        return Stream(converted(partial(table_lines, header=header)), is_table=True)
    only_returns = b"\n" not in start and b"\r" in start.rstrip(b"\r")
    if only_returns or encoding != _AS_BYTES:
        return Stream(converted(lambda wide: iter(partial(wide.read, MIB), "")))
    return Stream(file)


def _wide_encoding(start: bytes) -> str | None:
    """UTF-16 and UTF-32 cannot be cut into lines before they are decoded."""
    if not is_wide(start):
        return None
    sample = start[: len(start) // 4 * 4]
    while not _SURROGATE_BYTES.isdisjoint(sample[-2:]):  # it may end in mid-character
        sample = sample[:-4]
    encoding = encoding_of(sample) or ""
    return encoding if encoding.startswith(("utf_16", "utf_32")) else None


def _converted(
    file: BinaryIO,
    path: str,
    offset: int,
    encoding: str,
    convert: Callable[[TextIO], Iterator[str]],
) -> BinaryIO:
    too_large = (
        f"is larger than {MAX_CONVERTED_BYTES // MIB} MiB, the limit for a log that is not "
        "UTF-8 with one JSON object a line"
    )
    file.seek(MAX_CONVERTED_BYTES)
    if file.read(1):
        raise SourceError(f"{path}: {too_large}")
    file.seek(offset)
    text, lines = io.TextIOWrapper(file, encoding, "replace"), io.BytesIO()
    try:
        for part in convert(text):
            if encoding == _AS_BYTES:
                lines.write(part.encode(_AS_BYTES))
            else:  # the last character may be half written
                lines.write(part.removesuffix("\ufffd").encode())
            if lines.tell() > MAX_CONVERTED_BYTES:
                raise ValueError(f"as JSON Lines, it {too_large}")
    except ValueError as error:
        raise SourceError(f"{path}: {error}") from None
    finally:
        text.detach()
    return lines
