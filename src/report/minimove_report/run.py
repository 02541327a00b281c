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
    case: int
    rank: int
    status: str
    reason: str
    params: Json
    rate: float
    seconds: float
    share: float
    size: float
    algorithm: str
    sampling: str
    plan: Json
    gauges: Json
    links: List[Tuple[int, float]]  # Each peer, and the rate.
    distributed: Json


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
    return Row(fields["case"], fields["rank"], fields["status"], fields.get("reason", ""), fields["params"],
               fields.get("gbytes_per_s", 0), fields.get("seconds", {}).get("median", 0), fields.get("share_of_ceiling", 0),
               fields.get("working_set_bytes", 0), fields.get("algorithm", ""), fields.get("sampling", ""), fields.get("plan", {}),
               fields.get("under_load", {}), [(link["peer"], link["gbytes_per_s"]) for link in fields.get("links", [])],
               fields.get("distributed", {}))


def flat_keys(params: Json) -> Dict[str, str]:
    keys = {}
    for key, value in params.items():
        if key == "matrix":
            keys.update({f"matrix.{inner}": str(each) for inner, each in value.items()})
        else:
            keys[key] = f"{value['re']:g}{value['im']:+g}i" if isinstance(value, dict) else str(value)
    return keys


def parse(data: bytes) -> Json:
    file: Json = json.loads(data.decode("utf-8-sig"), object_hook=slim)
    return file


class Run:
    def __init__(self, file: Json) -> None:
        self.file = file
        if self.file["schema_version"] not in (1, 2):
            raise ValueError(f"schema_version {self.file['schema_version']} is newer than this script")
        self.summary: Json = self.file["summary"]
        self.system: Json = self.file["system"] or defaultdict(lambda: defaultdict(str))
        self.systems: List[Json] = [system or {} for system in self.file.get("systems", [self.file["system"]])]
        self.hosts: List[str] = self.file["run"]["hosts"]
        self.cases: List[Json] = self.file["deck"]["cases"]
        self.rows: Dict[int, List[Row]] = defaultdict(list)
        for row in self.file.pop("results"):
            self.rows[row.case].append(row)
        self.problems: List[Problem] = []
        for index in sorted(self.rows):
            self.add_to_problems(index)

    def add_to_problems(self, index: int) -> None:
        case = self.cases[index]
        keys = {**{key: case[key] for key in ("name", "function", "precision")}, **flat_keys(self.rows[index][0].params)}
        if not self.problems or self.problems[-1].keys != keys or case["variant"] in self.problems[-1].cases:
            self.problems.append(Problem(keys, {}, {}))
        self.problems[-1].cases[case["variant"]] = index
        if timed := self.timed(index):
            self.problems[-1].seconds[case["variant"]] = fmean(row.seconds for row in timed)

    def timed(self, case: int) -> List[Row]:
        return [row for row in self.rows.get(case, []) if row.seconds > 0]

    def details(self, case: int) -> str:
        def flat(value: Any) -> str:
            return " ".join(map(str, value.values())) if isinstance(value, dict) else str(value)
        return ", ".join(f"{key} {flat(value)}" for key, value in self.rows[case][0].params.items())

    def ceiling(self, function: str) -> float:
        memory = float(self.system.get("ceiling_gbytes_per_s", self.system["copy_gbytes_per_s"]))
        if not function.startswith(("set", "get", "duplex")):
            return 0 if function == "exchange" else memory
        if function.startswith("duplex") and "to_host_gbytes_per_s" in self.system:
            return self.ceiling("set") + self.ceiling("get")
        # A host copy reads and writes each byte that it counts once.
        link = "to_host_gbytes_per_s" if function.startswith("get") else "to_device_gbytes_per_s"
        return float(self.system.get(link, memory / 2))
