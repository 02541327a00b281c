"""Has the driver judge each file, since it alone knows the rules."""
import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import List, Optional

from . import files
from .run import Json, parse

# Python takes longer to parse a larger file of a machine than the driver does to judge it.
MOST_PARSED_BYTES = 256 << 20


def program(name: str) -> str:
    if not (found := shutil.which(name) or shutil.which(os.path.abspath(name))):
        raise argparse.ArgumentTypeError(f"{name} names no program")
    return os.path.abspath(found)


def find() -> Optional[str]:
    """The one that was installed or built with this script comes before the one on the PATH."""
    root = Path(__file__).resolve().parent / "../../.."
    folders = [os.environ.get("MINIMOVE_BIN"), Path(sys.argv[0]).parent, root / "bin", root / "build/bin", root / "build-judge/bin",
               *sorted(root.glob("build-*/bin")), *os.get_exec_path()]
    return shutil.which("minimove", path=os.pathsep.join(str(folder) for folder in folders if folder))


def call(driver: Optional[str], arguments: List[str], inputs: List[str], folder: Path, data: bytes) -> Json:
    """What it writes for --json, and its verdict. Raises ValueError if it refuses its input, and OSError if it gives no answer."""
    if not driver:
        raise OSError("no minimove program was found; name one with --driver, or put it on the PATH")
    with tempfile.TemporaryDirectory() as scratch:
        answer = Path(scratch, "answer.json")
        done = subprocess.run([driver, *arguments, f"--json={answer}", "--", *inputs], input=data, cwd=folder, capture_output=True)
        cause = done.stderr.decode(errors="replace").strip()
        if done.returncode == 2:
            raise ValueError(cause)
        if done.returncode not in (0, 1) or not answer.exists():
            raise OSError(f"{driver} gave no verdict, and status {done.returncode} {cause[-300:]}".strip())
        return {"verdict": "fail" if done.returncode else "pass", **json.loads(answer.read_bytes())}


def judged(driver: Optional[str], path: Path, contract: Optional[Path]) -> Json:
    """The file, with the driver's fields in place of its own. It gains `terms`, the contract's name; `read`, the files that it
    rests on; and `doubt`, which says why it is unconfirmed, if it is. Of a very large machine it has only the driver's fields."""
    data, is_bids = files.read(path), path.suffix.lower() in (".yaml", ".yml")
    is_large = len(data) > MOST_PARSED_BYTES and driver is not None and b'"schema_version"' in data[:1000]
    file: Json = {"kind": "ranking", "source": str(path)} if is_bids else {} if is_large else parse(data)
    is_derived = "kind" in file and not is_bids
    if is_derived and contract:
        raise ValueError("--contract is for result files and BIDS.yaml, and not for the JSON of rank or trend")
    folder, contract = (path.resolve().parent, file.get("contract")) if is_derived else (Path(), contract)
    flags = [f"--contract={contract}"] if contract else []
    if "kind" not in file:
        arguments, inputs = ["audit", *flags], ["-"]
    elif file["kind"] == "ranking":
        arguments, inputs = ["rank", *flags], [file["source"]]
    else:
        arguments, inputs = ["trend", *([] if file["tolerance"] is None else [f"--tolerance={100 * file['tolerance']}%"])], file["inputs"]
    file.pop("machine", None)  # Only the driver may give that.
    file.update(verdict="unconfirmed", findings=[], bad_hosts=[], doubt="", terms=contract and Path(contract).name)
    try:
        file.update(call(driver, arguments, inputs, folder, data))
    except (OSError, ValueError) as error:
        if isinstance(error, ValueError) and not is_derived:
            raise
        file["doubt"] = str(error)
    if is_large and "machine" not in file:
        file = {**parse(data), **file}
    results = [Path(inputs[0]).parent / bid[key] for bid in ([file["reference"], *file["bids"]] if "bids" in file else [])
               for key in ("result", "patched_result") if bid.get(key)]
    return {**file, "read": [path, *(folder / name for name in (contract, *inputs, *results) if name)]}
