"""Reads an input, and writes the output."""
import bz2
import gzip
import io
import itertools
import lzma
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import IO, Any, Callable, Dict, Optional

MOST_BYTES = 8 << 30
OPENERS: Dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


def read(path: Path) -> bytes:
    data = read_all(sys.stdin.buffer if str(path) == "-" else path.open("rb"))
    return next((read_all(unpack(io.BytesIO(data))) for start, unpack in OPENERS.items() if data.startswith(start)), data)


def read_all(source: IO[bytes]) -> bytes:
    data = io.BytesIO()
    while data.write(source.read(1 << 20)):
        if data.tell() > MOST_BYTES:
            raise ValueError("it is larger than the limit of 8 GiB")
    return data.getvalue()


def write(output: Path, data: bytes) -> Optional[Path]:
    """A file is replaced only once the new one is whole. Returns the name under which a different one is kept."""
    if (output.exists() and not output.is_file()) or str(output).startswith(("/dev/stdout", "/dev/fd/", "/proc/")):
        with output.open("ab") as stream:
            stream.write(data)
        return None
    target, kept = Path(os.path.realpath(output)), None
    with tempfile.TemporaryDirectory(prefix=".report", dir=target.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.write_bytes(data)
        if target.exists():
            shutil.copymode(target, draft)
            if target.read_bytes() not in (b"", data):
                kept = target.rename(next(name for n in itertools.count(1) if not os.path.lexists(name := f"{target}.{n}")))
        draft.replace(target)
    return kept
