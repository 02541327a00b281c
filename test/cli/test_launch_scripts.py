"""The Slurm script, with a stand-in for srun that prints what it was given."""
import unittest

from support import ROOT, DriverTest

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


if __name__ == "__main__":
    unittest.main()
