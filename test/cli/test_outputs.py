"""What an output may replace, where it may go, and what writing it costs."""
import json
import os
import resource
import signal
import subprocess
import unittest
from pathlib import Path

from simulated import SimulatedTest
from support import BIN, EMULATOR, DriverTest, failures, vector

THREE = [f"name: {name}, function: swap, n: 100" for name in "abc"]
BRIEF = "iters: 3, cold_iters: 0, calls_per_sample: 1"


def sizes(count):
    return f"function: swap, n: {list(range(1, count + 1))}"


class OutputTest(DriverTest):
    def start(self, *flags, **env):
        """A run that the test ends itself."""
        process = subprocess.Popen([*EMULATOR, BIN / "faulty_minimove", "run", "--no-ceiling", *flags], cwd=self.folder,
                                   env={**os.environ, **env}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def start_stopped(self, *flags, **env):
        process = self.start(*flags, FAULT="stop", **env)
        self.assertTrue(os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1]))
        return process

    def names(self):
        return sorted(path.name for path in self.folder.iterdir())


class Replacing(OutputTest):
    def test_an_earlier_result_is_kept_beside_the_new_one(self):
        deck = self.deck(*THREE)
        first = self.run_deck(deck, "--no-ceiling")
        killed = self.run_deck(deck, "--no-ceiling", status=-9, env={"FAULT": "kill", "FAULT_CASE": "b"})
        self.assertRegex(self.printed, r"the earlier out.json is kept as .*/out.json.1\n")
        self.assertEqual(len(killed["results"]), 1)
        self.run_deck(deck, "--no-ceiling")
        self.assertEqual((self.read("out.json.1"), self.read("out.json.2")), (first, killed))
        self.assertEqual(self.names(), ["deck.yaml", "out.json", "out.json.1", "out.json.2"])

    def test_a_second_run_on_one_file_is_refused(self):
        deck = self.deck(*THREE)
        first = self.start_stopped(deck, "--json", "out.json", FAULT_CASE="b")
        (self.folder / "link.json").symlink_to("out.json")
        for flags in (["--json", "out.json"], ["--json", "link.json", "--resume"]):
            self.assert_refused(deck, "another run is writing it", flags=flags)
        self.minimove("run", deck, "--json", "out.json", "--dry-run")
        first.send_signal(signal.SIGCONT)
        self.assertEqual(first.wait(), 0)
        self.assertEqual((self.statuses(self.read()), self.names()), (["passed"] * 3, ["deck.yaml", "link.json", "out.json"]))

    def test_a_saved_vector_keeps_a_different_one_beside_it(self):
        self.write("x.mtx", vector("real", [1, 2, 3, 4]))
        self.assert_refused(self.deck("function: hybmv, matrix: {kind: stencil5, grid: 2}, x: x.mtx, save: x.mtx"), "is an input")
        deck = self.deck("function: identity, n: 1", "function: inverse_permutation, n: 2, pattern: reverse, save: x.mtx")
        self.assertRegex(self.minimove("run", deck, "--no-ceiling"), r"the earlier .*x.mtx is kept as .*/x.mtx.1\n")
        self.assertNotIn("is kept", self.minimove("run", deck, "--no-ceiling"))
        self.assertEqual({name: (self.folder / name).read_text() for name in self.names()[1:]},
                         {"x.mtx": vector("integer", [1, 0]), "x.mtx.1": vector("real", [1, 2, 3, 4])})


class OneRule(SimulatedTest):
    """Each command ends with the flag of one output."""

    RUN = ("run", "run.yaml", "--no-ceiling", "--hosts", "here.txt")
    AUDIT = ("audit", "half.json", "--contract", "contract.yaml")
    MERGE = ("merge", "a.json", "b.json", "--repaired", "hosts.txt", "--json")
    RANK = ("rank", "bids.yaml", "--contract", "contract.yaml", "--json")
    TREND = ("trend", "a.json", "b.json", "--json")
    SWEEP = ("rocsparse-bench", "-f", "hybmv", "--file", "a.mtx", "--bench-x", "--alpha", "1", "--bench-o")

    def setUp(self):
        super().setUp()
        run = self.measured()
        for name, rate, host in (("golden", 100, "node1"), ("a", 100, "node1"), ("b", 100, "node2"), ("half", 50, "node1")):
            self.simulate(f"{name}.json", run, rate, host)
        self.write("a.mtx", "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 2\n")
        self.deck("function: hybmv, matrix: {file: a.mtx}", name="included.yaml")
        for name, text in {"run.yaml": "include: included.yaml", "here.txt": run["run"]["hosts"][0], "hosts.txt": "node1",
                           "contract.yaml": "{deck: deck.yaml, reference: golden.json, hosts: hosts.txt}",
                           "bids.yaml": "{reference: {name: R, result: golden.json, devices: 1},"
                                        " bids: [{name: A, result: a.json, devices: 1}]}"}.items():
            self.write(name, text + "\n")

    def contents(self, pattern="*"):
        return {path.name: path.read_bytes() for path in self.folder.glob(pattern)}

    def test_a_file_that_was_there_is_kept_under_the_first_free_number(self):
        commands = [(*self.RUN, "--json"), (*self.RUN, "--csv"), (*self.RUN, "--junit"), (*self.AUDIT, "--json"),
                    (*self.AUDIT, "--junit"), (*self.AUDIT, "--bad-hosts"), self.MERGE, self.RANK, self.TREND, self.SWEEP]
        for number, command in enumerate(commands):
            with self.subTest(command=command):
                name, status = f"{number}.out", int(command[0] == "audit")
                path = self.write(name, "somebody's own\n")
                self.assertIn(f"{name}.1", self.minimove(*command, name, status=status))
                edited = path.read_bytes() + b"\n"
                self.assertNotIn(b"somebody", edited)
                path.write_bytes(edited)
                self.minimove(*command, name, status=status)
                self.assertEqual(self.contents(f"{name}.*"), {f"{name}.1": b"somebody's own\n", f"{name}.2": edited})

    def test_the_same_bytes_are_not_kept_twice(self):
        for _ in range(2):
            self.minimove(*self.AUDIT, "--json", "j.out", "--junit", "x.out", "--bad-hosts", "h.out", status=1)
        self.assertEqual(sorted(self.contents("*.out*")), ["h.out", "j.out", "x.out"])

    def test_a_merge_into_one_of_its_parts_keeps_that_part(self):
        part = self.read("a.json")
        self.minimove(*self.MERGE, "a.json")
        self.assertEqual((self.read("a.json")["run"]["hosts"], self.read("a.json.1")), (["node1", "node2"], part))

    def test_an_input_is_refused_as_an_output(self):
        (self.folder / "link").symlink_to("run.yaml")
        terms = "contract.yaml deck.yaml golden.json hosts.txt"
        before = self.contents()
        for command, inputs in (*(((*self.RUN, flag), "run.yaml ./run.yaml link included.yaml a.mtx here.txt")
                                  for flag in ("--json", "--csv", "--junit")),
                                *(((*self.AUDIT, flag), f"half.json {terms}") for flag in ("--json", "--junit", "--bad-hosts")),
                                (self.MERGE, "hosts.txt"), (self.RANK, f"bids.yaml a.json {terms}"), (self.TREND, "a.json b.json"),
                                (self.SWEEP, "a.mtx")):
            for name in inputs.split():
                with self.subTest(command=command, output=name):
                    self.assertIn(f"{name}: is an input", self.minimove(*command, name, status=2))
        self.assertEqual(self.contents(), before)

    def test_two_outputs_cannot_share_a_name(self):
        saving = self.deck("function: inverse_permutation, n: 2, save: same", name="saving.yaml")
        for command in ((*self.RUN, "--json", "same", "--csv"), (*self.RUN, "--csv", "same", "--junit"), ("run", saving, "--json"),
                        (*self.AUDIT, "--json", "same", "--junit"), (*self.AUDIT, "--junit", "same", "--bad-hosts")):
            self.assertIn("another of its outputs", self.minimove(*command, "./same", status=2))
        self.assertEqual(self.contents("same*"), {})


class Paths(OutputTest):
    def test_a_descriptor_gets_one_whole_file(self):
        deck = self.deck(*THREE)
        with open(self.folder / "out.json", "w") as file:
            run = f"/dev/fd/{file.fileno()}"
            self.minimove("run", deck, "--no-ceiling", "--json", run, pass_fds=[file.fileno()])
        self.assertEqual((self.statuses(self.read()), self.names()), (["passed"] * 3, ["deck.yaml", "out.json"]))
        self.assert_refused(deck, "not open for writing", flags=["--json", "/dev/fd/99"])
        with open(deck) as file:
            self.assertIn("not open for writing", self.minimove("run", deck, "--csv", "/dev/stdin", status=2, stdin=file))

    def test_a_fifo_waits_for_its_reader_or_for_a_signal(self):
        fifo = self.folder / "fifo"
        os.mkfifo(fifo)
        deck = self.deck(sizes(400))  # More than a pipe holds.
        run = self.start(deck, "--json", fifo)
        self.assertEqual((len(json.loads(fifo.read_text())["results"]), run.wait()), (400, 0))
        run = self.start(self.deck(*THREE), "--json", fifo)
        next(line for line in run.stdout if "3 passed" in line)
        run.terminate()
        self.assertEqual(run.wait(300), 3)
        self.assertIn("fifo: cannot be written", run.stdout.read())
        self.assert_refused(deck, "cannot be resumed", flags=["--json", fifo, "--resume"])
        self.assertTrue(fifo.is_fifo())

    def test_links_and_modes_stay(self):
        deck = self.deck(*THREE)
        (self.folder / "real").mkdir()
        links = [self.folder / name for name in ("out.json", "out.csv")]
        for link in links:
            link.symlink_to(f"real/{link.name}")
        self.run_deck(deck, "--no-ceiling", "--csv", "out.csv")
        for link in links:
            link.chmod(0o600)
        self.run_deck(deck, "--no-ceiling", "--csv", "out.csv")
        self.assertEqual([(link.is_symlink(), link.stat().st_mode & 0o777) for link in links], [(True, 0o600)] * 2)
        (self.folder / "loop.json").symlink_to("loop.json")
        self.assert_refused(deck, "loop.json: cannot be written", flags=["--json", "loop.json"])

    def test_a_failed_write_is_a_failure(self):
        deck = self.deck(*THREE)
        for flag in ("--json", "--csv", "--junit"):
            self.assertIn("No space left", self.minimove("run", deck, "--no-ceiling", flag, "/dev/full", status=3))
        full = ["sh", "-c", '"$@" > /dev/full', "sh"]
        self.assertEqual(self.statuses(self.run_deck(deck, "--no-ceiling", status=3, launcher=full)), ["passed"] * 3)
        self.assertIn("standard output cannot be written", self.minimove("audit", "out.json", status=3, launcher=full))
        self.minimove("run", deck, "--no-ceiling", "--csv", "out.csv", status=3,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertEqual(self.names(), ["deck.yaml", "out.json"])
        self.write("out.csv", "earlier")
        self.minimove("run", deck, "--no-ceiling", "--csv", "out.csv", status=3,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertEqual((self.names(), (self.folder / "out.csv").read_text()), (["deck.yaml", "out.csv", "out.json"], "earlier"))


class Growth(OutputTest):
    @unittest.skipUnless(Path("/proc/self/io").exists(), "this kernel does not count a process's writes")
    def test_the_bytes_written_are_in_proportion_to_the_file(self):
        deck = self.deck(sizes(100), defaults=BRIEF + ", variant: [baseline, tuned]")
        # A shell's count takes in those of the children that it has waited for.
        self.run_deck(deck, "--no-ceiling", launcher=["sh", "-c", '"$@" > /dev/null && cat /proc/$$/io', "sh"])
        written = int(dict(line.split(": ") for line in self.stdout.splitlines())["wchar"])
        self.assertLess(written, 5 * (self.folder / "out.json").stat().st_size)

    def test_the_file_of_a_long_run_that_was_killed_serves_every_reader(self):
        product = "function: hybmv, matrix: {kind: stencil5, grid: 5}, variant: [tuned, kokkos-kernels], sampling: sequential"
        deck = self.deck(sizes(300) + ", timing: false", product, THREE[0] + ", weight: 1, floor: 1e-9", defaults=BRIEF)
        killed = self.run_deck(deck, "--no-ceiling", status=-9, env={"FAULT": "kill", "FAULT_CASE": "a"})
        self.assertEqual([result["case"] for result in killed["results"]], list(range(302)))
        self.assertEqual([killed["summary"][key] for key in ("brief", "complete", "missing", "verdict", "acceptance")],
                         [True, False, 1, "INVALID", "failed"])
        self.assertEqual(failures(self.findings("out.json", status=1), "value", "limit"), {("incomplete", 302, 303)})
        self.assertIn("incomplete", self.minimove("compare", "out.json", "out.json", status=1))
        self.report("out.json", status=1)
        forged = {**killed, "summary": {**killed["summary"], "verdict": "VALID", "codes": {}, "exit_status": 0}}
        self.assertIn("incomplete", failures(self.findings(self.write("forged.json", json.dumps(forged)), status=1)))
        resumed = self.run_deck(deck, "--no-ceiling", "--resume", status=1)  # A score needs a ceiling.
        self.assertEqual((resumed["results"][:302], resumed["summary"]["complete"]), (killed["results"], True))
        self.assertNotIn("brief", resumed["summary"])
        self.assertIn("Audit: consistent", self.minimove("audit", "out.json", status=1))
        self.assertEqual(self.names(), ["deck.yaml", "findings.json", "forged.json", "out.json", "page.html"])

    def test_a_link_made_to_a_running_file_keeps_what_it_had(self):
        run = self.start_stopped(self.deck(*THREE, sizes(3)), "--json", "out.json", FAULT_CASE="b")
        os.link(self.folder / "out.json", self.folder / "snapshot.json")
        run.send_signal(signal.SIGCONT)
        self.assertEqual((run.wait(), len(self.read()["results"]), len(self.read("snapshot.json")["results"])), (0, 6, 1))

    def test_too_much_text_is_refused_by_a_stated_limit(self):
        for key in ("note", "name"):
            deck = self.deck(f"{sizes(1000)}, seed: {list(range(100))}, {key}: {'x' * 20000}")
            self.assert_refused(deck, f"deck.yaml:3: '{key}'", "limit of 128 MiB")


if __name__ == "__main__":
    unittest.main()
