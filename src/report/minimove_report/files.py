"""Reads an input, and writes the page."""
import bz2
import gzip
import io
import lzma
import os
import shutil
import sys
from pathlib import Path
from typing import IO, Any, Callable, Dict, Sequence

MOST_BYTES = 2 << 30
# By a file's first bytes, as in the driver.
OPENERS: Dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
ZSTD = b"\x28\xb5\x2f\xfd"
OUTPUT_ENDINGS = {".html", ".htm", ".svg"}


def read_bytes(path: Path) -> bytes:
    data = read_all(sys.stdin.buffer if str(path) == "-" else path.open("rb"))
    if data.startswith(ZSTD):
        raise ValueError(f"zstd is not read; use: zstd -dc {path} | minimove-report -")
    return next((read_all(unpack(io.BytesIO(data))) for start, unpack in OPENERS.items() if data.startswith(start)), data)


def read_all(source: IO[bytes]) -> bytes:
    data = bytearray()
    with source:
        while block := source.read(1 << 20):
            data += block
            if len(data) > MOST_BYTES:
                raise ValueError("it is larger than the limit of 2 GiB")
    return bytes(data)


def check_output(output: Path, inputs: Sequence[Path]) -> None:
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise ValueError("the output is also an input")
    if output.is_file() and output.resolve().suffix.lower() not in OUTPUT_ENDINGS:
        with output.open("rb") as old:
            if not b"<!DOCTYPE html>".startswith(old.read(15)):
                raise ValueError("the output would replace a file that is not a page or a picture; name another, or remove it")
    if output.is_symlink() and not output.exists():
        raise ValueError("the output is a link to nothing")


def write_text(output: Path, text: str) -> None:
    """As cp would, except that a plain file is replaced only once the new one is whole."""
    data = text.encode()
    target = output.resolve()
    if output.exists() and not (output.is_file() and output.stat().st_nlink == 1 and os.access(output, os.W_OK)
                                and os.access(target.parent, os.W_OK) and output.absolute().parts[1] not in ("dev", "proc")):
        output.write_bytes(data)
        return
    draft = target.with_name(f"minimove-report.{os.getpid()}.part")
    try:
        draft.touch()
        if target.exists():
            shutil.copymode(target, draft)
        draft.write_bytes(data)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
