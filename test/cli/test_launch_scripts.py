"""The Slurm script, with a stand-in for srun that prints what it was given."""
import unittest

from support import ROOT, DriverTest

SETTINGS = ("SLURM_NTASKS", "SLURM_NTASKS_PER_NODE", "SRUN_CPUS_PER_TASK", "OMP_NUM_THREADS")


class Slurm(DriverTest):
    def launch(self, *flags, **job):
        """Returns the settings above, in that order."""
        srun = self.write("srun", '#!/bin/sh\nenv\nprintf "ARGUMENTS="\nprintf "%s|" "$@"\n')
        srun.chmod(0o755)
        self.call(["env", "-i", f"PATH={self.folder}:/usr/bin:/bin", *(f"SLURM_{key}={value}" for key, value in job.items()),
                   ROOT / "scripts/acceptance.sbatch", "my deck.yaml", "out.json", *flags])
        self.seen = dict(line.split("=", 1) for line in self.stdout.splitlines())
        return [self.seen.get(name) for name in SETTINGS]

    def test_a_node_of_eight_dies_gets_eight_ranks_of_seven_cores(self):
        self.assertEqual(self.launch(JOB_NUM_NODES=100, GPUS_ON_NODE=8, CPUS_ON_NODE=56), ["800", "8", "7", "7"])
        self.assertEqual((self.seen["SLURM_KILL_BAD_EXIT"], self.seen["SLURM_CPU_BIND"]), ("1", "cores"))
        self.assertEqual(self.seen["ARGUMENTS"], "minimove|run|my deck.yaml|--json|out.json|--resume|")

    def test_what_the_user_asked_of_sbatch_stands(self):
        self.assertEqual(self.launch(JOB_NUM_NODES=2, GPUS_ON_NODE=8, CPUS_ON_NODE=56, NTASKS=8, NTASKS_PER_NODE=4,
                                     CPUS_PER_TASK=3), ["8", "4", "3", "3"])
        self.assertEqual(self.launch(JOB_NUM_NODES=2, CPUS_ON_NODE=64, NTASKS=3), ["3", None, "32", "32"])

    def test_a_cpu_node_gets_one_rank_and_a_soak_is_not_resumed(self):
        self.assertEqual(self.launch("--duration", "1h", JOB_NUM_NODES=3, CPUS_ON_NODE=64), ["3", "1", "64", "64"])
        self.assertNotIn("--resume", self.seen["ARGUMENTS"])


if __name__ == "__main__":
    unittest.main()
