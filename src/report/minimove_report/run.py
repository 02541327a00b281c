"""A result file, as cases and as problems: the cases that differ only in their variant."""
import json
import re
from collections import defaultdict
from pathlib import PurePosixPath
from statistics import fmean
from typing import Any, Dict, List, NamedTuple, Tuple

Json = Dict[str, Any]
ENDINGS = re.compile(r"(\.(mtx|mm|csr|tar|tgz|tbz2|txz|tzst|zip))?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)


class Row(NamedTuple):
    """One result, without its samples."""
    rate: float
    seconds: float
    links: List[Tuple[int, float]]  # Each peer, and the rate.
    case: int
    rank: int
    status: str
    params: Json
    reason: str = ""
    share_of_ceiling: float = 0
    working_set_bytes: float = 0
    algorithm: str = ""
    sampling: str = ""
    plan: Json = {}
    under_load: Json = {}
    distributed: Json = {}


class Problem(NamedTuple):
    keys: Dict[str, str]  # All that tells it from another, with those of the matrix as "matrix.grid".
    cases: Dict[str, int]  # By variant.
    seconds: Dict[str, float]  # Of the variants that were timed: the median, averaged over the ranks.

    @property
    def title(self) -> str:
        """Its name, and that of its matrix."""
        name, file = self.keys["name"], self.keys.get("matrix.file")
        matrix = ENDINGS.sub("", PurePosixPath(file).name, count=1) if file else self.keys.get("matrix.kind", "")
        if not matrix or (not file and name != self.keys["function"]):
            return name
        return matrix if name in (matrix, self.keys["function"]) else f"{matrix} ({name})"


def slim(fields: Json) -> Any:
    """Boils each result down as it is parsed, so that a file of many ranks fits in memory."""
    if "status" not in fields or "params" not in fields:
        return fields
    links = [(link["peer"], link["gbytes_per_s"]) for link in fields.pop("links", [])]
    seconds = fields.pop("seconds", {}).get("median", 0)
    return Row(fields.get("gbytes_per_s", 0), seconds, links, **{key: fields[key] for key in Row._fields[3:] if key in fields})


def parse(data: bytes) -> Json:
    return dict(json.loads(data.decode("utf-8-sig"), object_hook=slim))


def flat_keys(params: Json) -> Dict[str, str]:
    keys = {key: f"{value['re']:g}{value['im']:+g}i" if isinstance(value, dict) else str(value)
            for key, value in params.items() if key != "matrix"}
    return {**keys, **{f"matrix.{key}": str(value) for key, value in params.get("matrix", {}).items()}}


class Run:
    def __init__(self, file: Json) -> None:
        if file["schema_version"] not in (1, 2, 3):
            raise ValueError(f"schema_version {file['schema_version']} is newer than this script")
        self.file = file
        self.machine: Json = file["summary"].get("machine", {})
        self.systems: List[Json] = [system or {} for system in file.get("systems", [file["system"]])]
        self.system: Json = next(filter(None, self.systems), {})
        self.hosts: List[str] = file["run"]["hosts"]
        self.cases: List[Json] = file["deck"]["cases"]
        self.rows: Dict[int, List[Row]] = defaultdict(list)
        for row in file["results"]:
            self.rows[row.case].append(row)
        self.problems: List[Problem] = []
        for index, rows in sorted(self.rows.items()):
            case = self.cases[index]
            keys = {**{key: case[key] for key in ("name", "function", "precision")}, **flat_keys(rows[0].params)}
            if not self.problems or self.problems[-1].keys != keys or case["variant"] in self.problems[-1].cases:
                self.problems.append(Problem(keys, {}, {}))
            self.problems[-1].cases[case["variant"]] = index
            if timed := self.timed(index):
                self.problems[-1].seconds[case["variant"]] = fmean(row.seconds for row in timed)

    def timed(self, case: int) -> List[Row]:
        return [row for row in self.rows.get(case, []) if row.seconds > 0]

    def title(self, case: int) -> str:
        return f"{self.cases[case]['name']}, {self.cases[case]['variant']}"

    def ceiling(self, function: str) -> float:
        memory = float(self.system.get("ceiling_gbytes_per_s", self.system["copy_gbytes_per_s"]))
        if not function.startswith(("set", "get", "duplex")):
            return 0 if function == "exchange" else memory
        if function.startswith("duplex") and "to_host_gbytes_per_s" in self.system:
            return self.ceiling("set") + self.ceiling("get")
        # A host copy reads and writes each byte that it counts once.
        return float(self.system.get("to_host_gbytes_per_s" if function.startswith("get") else "to_device_gbytes_per_s", memory / 2))


def bare(host: str) -> str:
    return host.partition(".")[0].lower()
