"""Real ranks on this machine. Every call sleeps, so that a rank's speed is the test's choice."""
import json
import os
import socket
import subprocess
import unittest

from support import BIN, MPIEXEC, OPEN_MPI, DriverTest, failures, needs_mpi, notes

HOST = socket.gethostname()
# When a rank ends early, MPICH's launcher kills the others unwarned, and may give that signal as its status.
HYDRA = bool(MPIEXEC) and b"HYDRA" in subprocess.check_output([MPIEXEC, "--version"])
RANK_LEFT = (1, 9) if HYDRA else 1


@needs_mpi
class Ranks(DriverTest):
    def launch(self, *flags, status=0, ceiling=False, **fault):
        if not ceiling:  # Three ranks on a CPU with a large cache need longer for it than a test's --timeout.
            flags += ("--no-ceiling",)
        deck = self.deck(*(f"name: {name}, function: swap, n: 100" for name in "abc"),
                         defaults="iters: 5, cold_iters: 0, max_below_median: 50%, max_spread: 50%")
        run = self.run_deck(deck, *flags, status=status, launcher=[MPIEXEC, "-n", "3"],
                            env={**OPEN_MPI, "PACE_MS": "30", **fault})
        self.audit(status)
        return run

    def audit(self, status):
        """Leaves the findings in self.verdict, and what the run printed in self.printed."""
        printed = self.printed
        self.verdict = self.findings("out.json", status=int(status != 0))
        self.assertIn("Audit: consistent", self.printed)
        self.printed = printed

    def named(self, run, kind):
        return [entry["rank"] for entry in run["summary"]["machine"][kind]]

    def test_one_file_has_a_record_for_each_rank(self):
        run = self.launch(ceiling=True)
        self.assertEqual([system["copy_gbytes_per_s"] > 0 for system in run["systems"]], [True] * 3)
        self.assertEqual([(r["name"], r["rank"], r["host"]) for r in run["results"]],
                         [(name, rank, HOST) for name in "abc" for rank in range(3)])
        rates = [result["gbytes_per_s"] for result in run["results"][:3]]
        row = run["summary"]["machine"]["cases"][0]
        self.assertEqual((row["min"], row["max"], run["summary"]["acceptance"]), (min(rates), max(rates), "passed"))
        self.assertAlmostEqual(row["spread"], (max(rates) - min(rates)) / (sum(rates) / 3))
        devices = [system["device"]["id"] for system in run["systems"]]
        self.assertEqual(self.named(run, "shared_devices"), [r for r in range(3) if devices.count(devices[r]) > 1])

    def test_the_slow_rank_is_named(self):
        run = self.launch(status=1, FAULT="slow", FAULT_RANK="2", FAULT_CASE="b")
        self.assertEqual(self.named(run, "slow"), [2])
        self.assertEqual(failures(self.verdict, "rank", "case"), {("slow", 2, "b"), ("spread", 2, "b")})
        self.assertIn(f"Bad hosts: {HOST}\n", self.printed)
        self.assertRegex(self.report("out.json", status=1), rf"<td>{HOST}</td><td[^>]*>2</td><td>[^<]*</td><td>slow</td>")

    def test_a_starved_rank_is_not_left_to_run_alone(self):
        # Rank 0 takes 100 ms a call until the others have been idle for 500 ms, and 1 ms from then on.
        deck = self.deck("function: swap, n: 100", defaults="iters: 21, cold_iters: 0, max_below_median: 50%")
        run = self.run_deck(deck, "--no-ceiling", status=1, launcher=[MPIEXEC, "-n", "3"], env={**OPEN_MPI, "FAULT": "starved"})
        self.assertEqual((self.named(run, "slow"), self.statuses(run)), ([0], ["passed"] * 3))
        self.assertEqual([len(r["seconds"]["samples"]) for r in run["results"]], [21] * 3)
        self.audit(1)

    def test_an_error_in_the_load_fails_that_case_alone(self):
        for sampling in ("sequential", "interleaved"):
            deck = self.deck(*(f"name: {name}, function: swap, n: 100" for name in "ab"),
                             defaults=f"variant: [baseline, tuned], sampling: {sampling}, iters: 3, cold_iters: 0, max_below_median: 99%")
            run = self.run_deck(deck, "--no-ceiling", status=1, launcher=[MPIEXEC, "-n", "2"],
                                env={**OPEN_MPI, "FAULT": "error_in_waiting", "FAULT_CASE": "a", "FAULT_VARIANT": "tuned"})
            self.assertEqual(self.statuses(run), ["passed"] * 3 + ["failed"] + ["passed"] * 4)
            self.assertEqual((run["results"][3]["reason"], self.named(run, "lost")), ("planted error", []))

    def test_the_wrong_rank_and_the_one_out_of_memory_are_named(self):
        for fault, status, code in (("last", "failed", "wrong_result"), ("memory", "skipped", "skipped")):
            run = self.launch(status=1, FAULT=fault, FAULT_RANK="1", FAULT_CASE="b")
            self.assertEqual((self.named(run, "failed"), failures(self.verdict, "rank", "case")), ([1], {(code, 1, "b")}))
            self.assertEqual(self.statuses(run), ["passed"] * 4 + [status] + ["passed"] * 4)

    def test_a_hung_rank_is_named_and_the_others_finish(self):
        for rank in (0, 2):
            run = self.launch("--timeout", "12", status=1, FAULT="hang", FAULT_RANK=str(rank), FAULT_CASE="b")
            self.assertEqual((self.named(run, "lost"), failures(self.verdict, "rank")), ([rank], {("lost", rank), ("incomplete", None)}))
            self.assertIn("the last case that it finished was a (", run["run"]["lost_ranks"][0]["reason"])
            self.assertEqual([r["rank"] for r in run["results"] if r["name"] == "c"], sorted({0, 1, 2} - {rank}))
        self.assertEqual(self.statuses(self.launch("--resume")), ["passed"] * 9)

    def test_ranks_stay_in_step_whatever_becomes_of_their_turns(self):
        deck = self.deck(*(f"name: {name}, function: swap, n: 100" for name in "ab"),
                         defaults="variant: [baseline, tuned], sampling: interleaved, iters: 4, max_below_median: 99%")
        for fault, status, expected in (("crowded", 0, ["sequential"] * 2), ("late_error", 1, [None, "sequential"]), ("hang", 1, [])):
            run = self.run_deck(deck, "--no-ceiling", "--timeout", "12", status=status, launcher=[MPIEXEC, "-n", "3"],
                                env={**OPEN_MPI, "PACE_MS": "30", "FAULT": fault, "FAULT_RANK": "1", "FAULT_CASE": "a",
                                     "FAULT_VARIANT": "" if fault == "crowded" else "baseline"})
            self.audit(status)
            odd = [r for r in run["results"] if (r["name"], r["rank"]) == ("a", 1)]
            self.assertEqual([r.get("sampling") for r in odd], expected)
            self.assertEqual([r["sampling"] for r in run["results"] if r not in odd], ["interleaved"] * (10 if odd else 8))
            self.assertEqual(self.named(run, "lost"), [] if odd else [1])

    def test_a_killed_rank_costs_no_finished_case(self):
        run = self.launch(status=9 if HYDRA else 137, FAULT="kill", FAULT_RANK="1", FAULT_CASE="b")
        self.assertEqual((run["summary"]["complete"], self.statuses(run)), (False, ["passed"] * 3))
        self.assertEqual(failures(self.verdict, "rank"), {("incomplete", None)} | (set() if HYDRA else {("lost", 1)}))

    def test_an_mpi_that_never_shuts_down_is_left(self):
        self.write("hosts", "absent\n")
        run = self.launch("--timeout", "12", "--hosts", "hosts", status=RANK_LEFT, FAULT_IN_FINALIZE="1")
        self.assertIn("MPI has waited 12 s to shut down", self.printed)
        self.assertEqual((run["summary"]["complete"], self.statuses(run)), (True, ["passed"] * 9))

    def test_a_missing_host_is_named(self):
        self.write("hosts", f"{HOST.upper()}\nnode[1-2]\n")
        run = self.launch("--hosts", "hosts", status=1)
        self.assertEqual(run["summary"]["machine"]["missing_hosts"], ["node1", "node2"])
        self.assertEqual(failures(self.verdict, "host"), {("missing_host", "node1"), ("missing_host", "node2")})

    def test_a_resume_keeps_the_list_of_hosts(self):
        self.write("hosts", f"{HOST}\nnode1\n")
        self.launch("--hosts", "hosts", status=9 if HYDRA else 137, FAULT="kill", FAULT_RANK="1", FAULT_CASE="b")
        self.launch("--resume", status=1)
        self.assertEqual(failures(self.verdict, "host"), {("missing_host", "node1")})

    def test_ranks_are_set_up_for_a_cray(self):
        linked = "libmpi_gtl" in self.call(["ldd", BIN / "faulty_minimove"])
        mode = "FI_CXI_RX_MATCH_MODE"
        for given, expected in (({}, os.environ.get(mode, "hybrid")), ({mode: "software"}, "software")):
            seen = self.launch(MPICH_GPU_SUPPORT_ENABLED="1", **given)["systems"][2]["environment"]
            self.assertEqual((seen[mode], seen["MPICH_GPU_SUPPORT_ENABLED"]), (expected, "1" if linked else "0"))

    def test_a_rank_far_from_its_gpu_is_flagged_in_every_form(self):
        run = self.launch()
        self.assertEqual(self.named(run, "far_from_gpu"), [])
        for system in [run["system"], *run["systems"]]:
            system["device"]["kind"] = "gpu"
        run["systems"][1]["device"]["far_from_cpus"] = True
        run["systems"][1]["warnings"] = ["<far>"]
        self.write("out.json", json.dumps(run))
        verdict = self.findings("out.json")
        self.assertEqual(self.named(verdict, "far_from_gpu"), [1])
        self.assertIn(("far_from_gpu", 1, HOST), notes(verdict, "rank", "host"))
        self.assertRegex(self.printed, r"Warning on .*: <far>\n(.*\n)*Note: far_from_gpu: .*rank 1 on ")
        page = self.report("out.json")
        for text in ("&lt;far&gt;", "far from its GPU"):
            self.assertIn(text, page)

    def test_a_bad_deck_is_refused_once(self):
        printed = self.minimove("run", self.deck("function: swpa"), status=2, launcher=[MPIEXEC, "-n", "3"], env=OPEN_MPI)
        self.assertEqual(printed.count("did you mean"), 1)

    def test_a_stopped_rank_0_is_the_only_one_named(self):
        deck = self.deck(*(f"name: {name}, function: swap, n: 100" for name in "abc"))
        printed = self.minimove("run", deck, "--no-ceiling", "--timeout", "4", "--json", "out.json", status=1,
                                launcher=[MPIEXEC, "-n", "2"],
                                env={**OPEN_MPI, "FAULT": "stop", "FAULT_RANK": "0", "FAULT_CASE": "b"})
        self.assertRegex(printed, r"rank 0 on \S+ was lost: it has stopped answering; the last case that it finished was a \(")
        self.assertNotRegex(printed, r"rank 1 on \S+ was lost")
        self.assertLessEqual(failures(self.findings("out.json", status=1), "rank"), {("incomplete", None), ("lost", 0)})

    def test_a_rank_that_stands_still_at_the_start_ends_the_job(self):
        os.mkfifo(self.folder / "never.yaml")
        run = [BIN / "minimove", "run", "--no-ceiling", "--timeout", "2"]
        healthy = [MPIEXEC, "-n", "2", *run, self.deck("function: swap, n: 100"), ":", "-n", "1"]
        printed = self.call([*healthy, *run, "never.yaml"], 1, OPEN_MPI)
        self.assertRegex(printed, r"rank 2 on \S+ was lost: it was still starting")
        self.assertEqual(printed.count("was lost"), 1)
        self.assertIn("for some rank to start", self.call([*healthy, "sh", "-c", "kill -STOP $$"], RANK_LEFT, OPEN_MPI))


@needs_mpi
class UnlikeRanks(DriverTest):
    def launch(self, deck, prefixes, *flags, status):
        """Each rank is started through a command of its own."""
        run = [BIN / "faulty_minimove", "run", deck, "--no-ceiling", "--json", "out.json", *flags]
        words = [word for prefix in prefixes for word in (":", "-n", "1", *prefix.split(), *run)]
        self.call([MPIEXEC, *words[1:]], status, OPEN_MPI)
        return self.read()

    def test_a_resume_after_a_lost_rank_keeps_what_the_other_found(self):
        deck = self.deck(*(f"name: {name}, function: swap, n: 100" for name in "abcd"))
        for fault, code in (("last", "wrong_result"), ("memory", "skipped")):
            ranks = [f"env FAULT={fault} FAULT_CASE=c", "env FAULT=hang FAULT_CASE=b"]
            before = self.launch(deck, ranks, "--timeout", "5", status=1)["results"]
            self.assertEqual([(r["name"], r["rank"]) for r in before], [("a", 0), ("a", 1), ("b", 0), ("c", 0), ("d", 0)])
            after = self.launch(deck, ["env"] * 2, "--resume", status=1)["results"]
            self.assertEqual((len(after), after[:2], after[4]), (8, before[:2], before[3]))
            self.assertEqual(failures(self.findings("out.json", status=1), "host", "rank", "case"), {(code, HOST, 0, "c")})

    def test_a_resume_keeps_the_slower_of_a_ranks_two_records(self):
        deck = self.deck("name: a, function: swap, n: 100", defaults="variant: tuned, iters: 3")
        for first, second in ((1, 50), (50, 1)):
            (self.folder / "out.json").unlink(missing_ok=True)
            self.launch(deck, [f"env PACE_MS={first}", "env FAULT=hang"], "--timeout", "3", status=1)
            after = self.launch(deck, [f"env PACE_MS={second}"] * 2, "--resume", status=(0, 1))["results"]
            self.assertGreaterEqual(after[0]["seconds"]["min"], 0.05)

    def test_a_resume_runs_again_a_joint_case_that_a_lost_rank_ended(self):
        deck = self.deck("name: a, function: swap, n: 100", "name: b, function: exchange, n: 100")
        before = self.launch(deck, ["env", "env FAULT=hang FAULT_CASE=a"], "--timeout", "5", status=1)
        after = self.launch(deck, ["env"] * 2, "--resume", status=0)
        self.assertEqual((self.statuses(before), self.statuses(after)), (["passed", "skipped"], ["passed"] * 4))

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "it needs two CPUs")
    def test_ranks_that_share_cores_are_one_device_to_a_contract(self):
        one, two = sorted(os.sched_getaffinity(0))[:2]
        both = f"{one},{two}"
        deck = self.deck("function: swap, n: 100")
        for cores, devices in (([one, two], 2), ([one, one], 1), ([both] * 4, 1), ([one, both], 1), ([one, two, both], 2)):
            if self.launch(deck, [f"taskset -c {own}" for own in cores], status=0)["system"]["device"]["kind"] == "gpu":
                self.skipTest("a rank's device is its GPU")
            contract = self.write("contract.yaml", f"{{devices_per_host: {len(cores)}, patches: tuned}}")
            short = devices < len(cores)
            self.assertEqual(failures(self.findings("out.json", "--contract", contract, status=int(short)), "host", "value", "limit"),
                             {("few_devices", HOST, devices, len(cores))} if short else set())


@needs_mpi
class Agreement(DriverTest):
    def pair(self, first, second, status=2, program="minimove"):
        common = ["run", "--no-ceiling", "--json", "out.json"]
        return self.call([MPIEXEC, "-n", "1", BIN / "minimove", *common, *first, ":", "-n", "1", BIN / program, *common, *second],
                         status, OPEN_MPI)

    def product(self, folder, value):
        self.write(f"{folder}/a.mtx", f"%%MatrixMarket matrix array real general\n1 1\n{value}\n")
        return self.deck("function: hybmv, matrix: {file: a.mtx}", name=f"{folder}/deck.yaml")

    def test_ranks_that_differ_are_refused_before_anything_runs(self):
        one = self.product("one", 1)
        for what, second, program in (
                ("the deck", [self.deck("function: swap, n: [1, 2, 3]")], "minimove"),
                ("the input file 'a.mtx'", [self.product("two", 2)], "minimove"),
                ("the flag --duration", [one, "--duration", "1"], "minimove"),
                ("the build's program file", [one], "faulty_minimove")):
            printed = self.pair([one], second, program=program)
            self.assertIn(f"rank 1 on {HOST}: {what} differs from rank 0's", printed)
            self.assertFalse((self.folder / "out.json").exists())

    def test_copies_of_the_same_files_agree(self):
        self.assertIn("Verdict: pass", self.pair([self.product("one", 1)], [self.product("two", 1)], status=0))


class Launcher(DriverTest):
    def test_a_launcher_that_mpi_does_not_know_is_refused(self):
        if MPIEXEC and "Open" not in self.call([MPIEXEC, "--version"]):
            self.skipTest("this MPI may read the variables itself")
        printed = self.minimove("run", self.deck("function: swap, n: 9"), "--json", "out.json", status=3,
                                env={**OPEN_MPI, "PMI_SIZE": "2", "PMI_RANK": "1"})
        self.assertIn("(PMI_SIZE=2), but MPI sees only one" if MPIEXEC else "this build has no MPI", printed)
        self.assertFalse((self.folder / "out.json").exists())


if __name__ == "__main__":
    unittest.main()
