"""Has the driver check each file, since it alone knows the rules."""
import json
import os
import shutil
import subprocess
import sys
import tempfile
from itertools import dropwhile
from pathlib import Path
from typing import Any, List, NamedTuple, Optional, Sequence, Tuple

from .run import Json

MISMATCH = "Mismatch: "
REMARK = "Remark: "
REASON = "  - "
# The keys whose text depends on the folder in which the command ran.
NAMING_FILES = {"rank": ("source",), "trend": ("inputs", "file", "findings", "remarks")}


class Contract(NamedTuple):
    """How a run stands under the buyer's terms."""
    name: str
    met: bool
    reasons: Sequence[str]
    bad_hosts: Sequence[str]


class Check(NamedTuple):
    faults: Sequence[str] = ()  # Where the file was edited or damaged.
    undone: str = ""  # Why it could not be checked.
    remarks: Sequence[str] = ()
    contract: Optional[Contract] = None


class Unchecked(Exception):
    """The driver gave no answer."""


class Refused(Exception):
    """The driver calls its input bad."""


def find_driver() -> Optional[Path]:
    """The one that was installed or built with this script comes before the one on the PATH."""
    home = Path(__file__).resolve().parents[1]
    link = Path(sys.argv[0])
    folders: List[Any] = [os.environ.get("MINIMOVE_BIN"), link.is_symlink() and link.absolute().parent]
    if home.name == "scripts":
        folders += sorted(home.parent.glob("build/bin")) + sorted(home.parent.glob("build-*/bin"))
    else:
        folders.append(home.parent.parent / "bin")
    for name in [*(str(Path(folder, "minimove").absolute()) for folder in folders if folder), "minimove"]:
        if found := shutil.which(name):
            return Path(found)
    return None


def alike(stated: Any, derived: Any, ignored: Sequence[str]) -> bool:
    """Logarithms may differ in their last bits between C libraries."""
    if isinstance(stated, dict) and isinstance(derived, dict):
        return stated.keys() == derived.keys() and all(key in ignored or alike(stated[key], derived[key], ignored) for key in stated)
    if isinstance(stated, list) and isinstance(derived, list):
        return len(stated) == len(derived) and all(alike(one, other, ignored) for one, other in zip(stated, derived))
    if isinstance(stated, (int, float)) and isinstance(derived, float):
        return abs(stated - derived) <= 1e-9 * abs(derived)
    return bool(stated == derived)


class Driver:
    def __init__(self, program: Optional[str]) -> None:
        self.program = shutil.which(program) or shutil.which(os.path.abspath(program)) if program else find_driver()
        if program and not self.program:
            raise Refused("--driver names no program")

    def call(self, arguments: Sequence[Any], data: bytes = b"", cwd: Optional[Path] = None) -> "subprocess.CompletedProcess[bytes]":
        if not self.program:
            raise Unchecked("no minimove program was found; name one with --driver, or put it on the PATH")
        try:
            done = subprocess.run([os.path.abspath(self.program), *arguments], input=data, cwd=cwd, capture_output=True)
        except OSError as error:
            raise Unchecked(f"{self.program} cannot be run: {error.strerror}") from None
        cause = done.stderr.decode(errors="replace").strip().replace("minimove: ", "", 1)
        if done.returncode == 2:
            raise Refused(cause)
        if done.returncode not in (0, 1):
            raise Unchecked(f"{self.program} ended with status {done.returncode}: {cause[-300:]}")
        return done

    def audit(self, data: bytes, contract: Optional[Path]) -> Check:
        """Of the very bytes that the page is made from."""
        try:
            done = self.call(["audit", "-", *([f"--contract={contract}", "--bad-hosts=/dev/stdout"] if contract else [])], data)
        except Unchecked as cause:
            if contract:
                raise
            return Check(undone=str(cause))
        lines = done.stdout.decode(errors="replace").split("\n")
        faults, remarks = ([line[len(start):] for line in lines if line.startswith(start)] for start in (MISMATCH, REMARK))
        consistent = any(line.startswith("Audit: consistent") for line in lines)
        if faults or (consistent and done.returncode == 0 and not contract):
            return Check(faults, remarks=remarks)
        if not contract:
            return Check(undone=f"{self.program} did not say that the file is consistent")
        last = "Contract: met" if done.returncode == 0 else "Contract: NOT MET"
        if not consistent or last not in lines:
            raise Unchecked(f"{self.program} did not say whether the contract is met")
        # The reasons of the verdict come before these, and the list of hosts after the last line.
        acceptance = dropwhile(lambda line: not line.startswith("Acceptance: "), lines)
        reasons = [line[len(REASON):] for line in acceptance if line.startswith(REASON)]
        return Check(remarks=remarks, contract=Contract(contract.name, done.returncode == 0, reasons, lines[lines.index(last) + 1:-1]))

    def derive(self, command: str, folder: Path, inputs: Sequence[str], flags: Sequence[str] = ()) -> Json:
        """What `rank` or `trend` makes of its inputs in `folder`, each of which it audits."""
        with tempfile.TemporaryDirectory() as scratch:
            output = Path(scratch, "derived.json")
            self.call([command, *(f"./{name}" if name.startswith("-") else name for name in inputs), *flags, "--json", output], cwd=folder)
            if not output.exists():
                raise Unchecked(f"{self.program} {command} wrote no file")
            derived: Json = json.loads(output.read_bytes())
        return derived

    def make_again(self, stated: Json, folder: Path) -> Tuple[Json, Check]:
        """A ranking or a trend as its inputs give it now, if they do, and whether the stated one is the same."""
        if stated["kind"] == "ranking":
            command, inputs, flags = "rank", [stated["source"]], []
        else:
            command, inputs = "trend", stated["inputs"]
            flags = [] if stated["tolerance"] is None else ["--tolerance", f"{100 * stated['tolerance']!r}%"]
        try:
            derived = self.derive(command, folder, inputs, flags)
        except (Unchecked, Refused) as cause:
            return stated, Check(undone=f"minimove {command} cannot make it again: {cause}")
        ignored = NAMING_FILES[command]
        return derived, Check([f"'{key}' is not what minimove {command} now gives; the file was edited, or its inputs have changed"
                               for key in derived if key not in ignored and not alike(stated.get(key), derived[key], ignored)])
