"""Runs the built driver in a scratch folder. ctest sets the MINIMOVE_ variables."""
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("MINIMOVE_BIN", ROOT / "build/bin")).resolve()
SHARED = Path(os.environ.get("MINIMOVE_SHARED_DATA", ROOT.parent / "shared/data")).resolve()
MPIEXEC = os.environ.get("MINIMOVE_MPIEXEC", "")
EMULATOR = [word for word in os.environ.get("MINIMOVE_EMULATOR", "").split("\t") if word]
PORTABLE = os.environ.get("MINIMOVE_PORTABLE") == "1"
OPEN_MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMPI_MCA_rmaps_base_oversubscribe": "1",
            "OMPI_MCA_hwloc_base_binding_policy": "none", "OMPI_MCA_btl": "self,vader", "OMP_NUM_THREADS": "1",
            "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe", "ASAN_OPTIONS": "detect_leaks=0"}

needs_mpi = unittest.skipUnless(MPIEXEC, "built without MPI")
needs_shared_data = unittest.skipUnless(SHARED.is_dir(), f"{SHARED} is absent")
needs_matplotlib = unittest.skipUnless(find_spec("matplotlib"), "matplotlib is absent")


def vector(field, values):
    return f"%%MatrixMarket matrix array {field} general\n{len(values)} 1\n" + "".join(f"{v}\n" for v in values)


def tarball(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in members.items():
            data = content if isinstance(content, bytes) else content.encode()
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def failures(verdict, *keys):
    """The codes of the findings that fail, as a set; with keys, tuples of the code and those fields."""
    return {(f["code"], *(f[key] for key in keys)) if keys else f["code"] for f in verdict["findings"] if f["severity"] == "fail"}


def notes(verdict, *keys):
    """As `failures`, for the findings that do not fail."""
    return {(f["code"], *(f[key] for key in keys)) if keys else f["code"] for f in verdict["findings"] if f["severity"] == "note"}


class DriverTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name="out.json"):
        return json.loads((self.folder / name).read_text())

    def deck(self, *cases, defaults="timing: false", name="deck.yaml"):
        """The cases are on lines 3 and on."""
        return self.write(name, f"defaults: {{{defaults}}}\ncases:\n" + "".join(f"  - {{{c}}}\n" for c in cases))

    def call(self, command, status=0, env=None, **options):
        """Returns all that the command printed, once it has ended with `status`, or with one of a tuple of them."""
        done = subprocess.run([str(word) for word in command], cwd=self.folder, env={**os.environ, **(env or {})},
                              capture_output=True, text=True, errors="replace", timeout=800, **options)
        self.stdout = done.stdout
        self.assertIn(done.returncode, status if isinstance(status, tuple) else (status,), (done.stdout + done.stderr)[-3000:])
        return done.stdout + done.stderr

    def minimove(self, *arguments, status=0, env=None, launcher=(), **options):
        """With a FAULT or PACE_MS in `env`, runs the build that can plant faults."""
        faulty = env and ("FAULT" in env or "PACE_MS" in env)
        program = BIN / ("faulty_minimove" if faulty else "minimove")
        return self.call([*launcher, *EMULATOR, program, *arguments], status, env, **options)

    def run_deck(self, deck, *flags, **options):
        """Returns the result file; what was printed is in self.printed."""
        self.printed = self.minimove("run", deck, "--json", "out.json", *flags, **options)
        return self.read()

    def run_on_ranks(self, ranks, deck, *flags, status=0, **fault):
        """Returns the result file, which must be consistent and meet the schema."""
        import jsonschema  # Slow to load, and few tests need it.
        run = self.run_deck(deck, "--no-ceiling", *flags, status=status, launcher=[MPIEXEC, "-n", ranks], env={**OPEN_MPI, **fault})
        self.assertIn("Audit: consistent", self.minimove("audit", "out.json", status=(0, 1)))
        jsonschema.validate(run, json.loads((ROOT / "docs/result.schema.json").read_text()))
        return run

    def findings(self, file, *flags, status=0):
        """Returns the JSON of `audit --json`; what was printed is in self.printed."""
        (self.folder / "findings.json").unlink(missing_ok=True)
        self.printed = self.minimove("audit", file, "--json", "findings.json", *flags, status=status)
        return self.read("findings.json")

    def report(self, *files, output="page.html", status=0):
        self.call([sys.executable, ROOT / "scripts/report", *files, "-o", output], status)
        return (self.folder / output).read_text(encoding="utf-8")

    def assert_refused(self, deck, *texts, flags=()):
        printed = self.minimove("run", deck, *flags, status=2)
        for text in texts:
            self.assertIn(text, printed)
        self.assertNotIn("passed", printed)

    def statuses(self, run):
        return [result["status"] for result in run["results"]]
