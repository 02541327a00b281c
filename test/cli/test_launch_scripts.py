"""The Slurm script, with a stand-in for srun that prints what it was given, and with the real program."""
import unittest

from support import BIN, EMULATOR, ROOT, DriverTest, failures

SETTINGS = ("SLURM_NTASKS", "SLURM_NTASKS_PER_NODE", "SRUN_CPUS_PER_TASK", "OMP_NUM_THREADS")


class Slurm(DriverTest):
    def launch(self, *flags, launcher="srun", **job):
        """Returns the settings above, in that order. A node has 64 cores of two threads."""
        self.write(launcher, '#!/bin/sh\nenv\nprintf "ARGUMENTS="\nprintf "%s|" "$@"\n').chmod(0o755)
        self.write("sinfo", "#!/bin/sh\necho 128 2\n").chmod(0o755)
        self.call(["env", "-i", f"PATH={self.folder}:/usr/bin:/bin", f"MINIMOVE_LAUNCHER={launcher}",
                   *(f"SLURM_{key}={value}" for key, value in job.items()),
                   ROOT / "scripts/acceptance.sbatch", "my deck.yaml", "out.json", *flags])
        self.seen = dict(line.split("=", 1) for line in self.stdout.splitlines())
        return [self.seen.get(name) for name in SETTINGS]

    def test_a_node_of_eight_dies_gets_eight_ranks_of_seven_cores(self):
        self.assertEqual(self.launch(JOB_NUM_NODES=100, GPUS_ON_NODE=8, CPUS_ON_NODE=56), ["800", "8", "7", "7"])
        self.assertEqual((self.seen["SLURM_KILL_BAD_EXIT"], self.seen["SLURM_CPU_BIND"]), ("1", "cores"))
        self.assertEqual(self.seen["ARGUMENTS"], "minimove|run|my deck.yaml|--json|out.json|--resume|")

    def test_one_thread_a_core_gives_seven_however_slurm_counts(self):
        for counted in ({"CPUS_ON_NODE": 112}, {"CPUS_ON_NODE": 56, "NTASKS": 2}):
            self.assertEqual(self.launch(JOB_NUM_NODES=2, GPUS_ON_NODE=8, THREADS_PER_CORE=1, **counted), ["16", "8", "7", "7"])
        self.launch(JOB_NUM_NODES=1, CPUS_ON_NODE=56, THREADS_PER_CORE=1, HINT="nomultithread")
        self.assertNotIn("SLURM_CPU_BIND", self.seen)

    def test_each_task_of_an_array_has_its_own_file(self):
        self.launch(JOB_NUM_NODES=1, ARRAY_TASK_ID=0)
        self.assertIn("|--json|out-0.json|", self.seen["ARGUMENTS"])

    def test_only_the_gpus_asked_for_get_ranks(self):
        self.assertEqual(self.launch(JOB_NUM_NODES=1, GPUS_ON_NODE=8, GPUS_PER_NODE="mi250:4", CPUS_ON_NODE=56), ["4", "4", "14", "14"])

    def test_it_runs_in_an_interactive_job_and_outside_slurm(self):
        self.assertEqual(self.launch(JOB_NUM_NODES=2, GPUS_PER_NODE=8, JOB_CPUS_PER_NODE="56(x2)"), ["16", "8", "7", "7"])
        self.assertEqual(self.launch(), ["1", "1", "1", "1"])

    def test_another_launcher_places_the_ranks_itself(self):
        self.assertEqual(self.launch(launcher="mpirun", JOB_NUM_NODES=1, CPUS_ON_NODE=64), [None, None, None, "1"])

    def test_what_the_user_asked_of_sbatch_stands(self):
        self.assertEqual(self.launch(JOB_NUM_NODES=2, GPUS_ON_NODE=8, CPUS_ON_NODE=56, NTASKS=8, NTASKS_PER_NODE=4,
                                     CPUS_PER_TASK=3), ["8", "4", "3", "3"])
        self.assertEqual(self.launch(JOB_NUM_NODES=2, CPUS_ON_NODE=64, NTASKS=3), ["3", None, "32", "32"])

    def test_a_cpu_node_gets_one_rank_and_a_soak_is_not_resumed(self):
        self.assertEqual(self.launch("--duration", "1h", JOB_NUM_NODES=3, CPUS_ON_NODE=64), ["3", "1", "64", "64"])
        self.assertNotIn("--resume", self.seen["ARGUMENTS"])


class EarlierFiles(DriverTest):
    def setUp(self):
        super().setUp()
        self.deck(*(f"name: {name}, function: swap, n: 9, variant: baseline" for name in "ab"))

    def submit(self, deck="deck.yaml", status=0, **env):
        return self.call([ROOT / "scripts/acceptance.sbatch", deck, "out.json", "--no-ceiling"], status,
                         {"MINIMOVE": str(BIN / "faulty_minimove"), "MINIMOVE_LAUNCHER": " ".join(["env", *EMULATOR]), **env})

    def test_a_second_job_with_one_result_name_measures_again(self):
        self.submit()
        first = self.read()
        self.submit(status=1, FAULT="last")
        self.assertEqual((self.read("out.json.1"), self.statuses(self.read()), self.read()["run"]["resumes"]), (first, ["failed"] * 2, []))

    def test_a_wrong_result_is_not_moved_out_of_a_merges_sight(self):
        self.submit(status=1, FAULT="last", FAULT_CASE="b")
        wrong = self.read()
        self.assertIn("another result name", self.submit(status=2))
        self.assertEqual((self.read(), list(self.folder.glob("out.json.*"))), (wrong, []))

    def test_a_job_that_was_cut_off_is_resumed(self):
        self.submit(status=-9, FAULT="kill", FAULT_CASE="b")
        finished = self.read()["results"]
        self.submit(FAULT="last", FAULT_CASE="a")
        self.assertEqual((self.read()["results"][:1], self.statuses(self.read())), (finished, ["passed"] * 2))
        self.assertFalse((self.folder / "out.json.1").exists())

    def test_a_task_that_is_refused_leaves_no_earlier_result_for_the_merge(self):
        bad = self.deck("function: swpa", name="bad.yaml")
        for number, (deck, status, env) in enumerate(((bad, 2, {}), ("deck.yaml", 1, {"MINIMOVE_LAUNCHER": "false"})), 1):
            self.submit(SLURM_ARRAY_TASK_ID="7")
            earlier = self.read("out-7.json")
            self.submit(deck, status, SLURM_ARRAY_TASK_ID="7", **env)
            self.assertEqual((list(self.folder.glob("out-*.json")), self.read(f"out-7.json.{number}")), ([], earlier))

    def test_an_unfinished_file_that_a_refused_task_leaves_fails_the_merge(self):
        self.submit(status=-9, FAULT="kill", FAULT_CASE="b")
        self.submit(self.deck("function: swap, n: 8", name="other.yaml"), status=2)
        self.minimove("merge", "out.json", "--json", "machine.json", status=1)
        self.assertIn("incomplete", failures(self.findings("machine.json", status=1)))


if __name__ == "__main__":
    unittest.main()
