"""Which of a host's attempts counts, and that a wrong result is not forgotten."""
import itertools
import json
import unittest

from job_array import at_speed
from nodes import NodeTest, noisy, skipped, unverified, wrong
from support import failures, notes

WRONG = {("wrong_result", "n1", "GPU-n1-2", "swap")}
PLACE = ("host", "device", "case")


def day(number):
    return f"2030-01-{number:02}T00:00:00Z"


class Order(NodeTest):
    def test_the_latest_start_counts_in_any_order_of_files(self):
        for files in itertools.permutations((self.node("n1", day=9), self.node("n1", wrong(), day=10), self.node("n2"))):
            machine = self.merge(*files, status=1)
            self.assertEqual((machine["run"]["hosts"], machine["summary"]["failed"]), (["n1"] * 4 + ["n2"] * 4, 1))
            verdict = self.hold("machine.json", "deck: deck.yaml", 1)
            self.assertEqual((failures(verdict, *PLACE), verdict["bad_hosts"]), (WRONG, ["n1"]))

    def test_an_older_run_that_is_merged_later_neither_clears_a_host_nor_fails_it(self):
        self.merge(self.node("n1", at_speed(0.7), day=5), self.node("n2"), status=1)
        self.merge("machine.json", self.node("n1", day=4), status=1)
        self.assertEqual(failures(self.verdict, "host"), {("slow", "n1")})
        self.merge("machine.json", self.node("n1", day=6))
        machine = self.merge("machine.json", self.node("n1", at_speed(0.5), day=3))
        self.assertEqual(len(machine["earlier"]["hosts"]), 12)

    def test_of_two_that_started_together_the_worse_counts(self):
        good, other = self.node("n1"), self.node("n2")
        for change, model, code in ((wrong(), None, "wrong_result"), (at_speed(0.9, rank=3, case="spmv"), None, "slow"),
                                    (noisy(0.2, rank=0), None, "noisy"), (unverified(rank=1), None, "unverified"),
                                    (skipped(rank=1), None, "skipped"), (at_speed(1.01), self.design(3), "few_devices")):
            bad = self.node("n1", change, model=model, name="bad.json")
            for files in ((good, bad), (bad, good)):
                with self.subTest(code):
                    self.merge(*files, other, status=1)
                    self.assertEqual(failures(self.verdict, "host"), {(code, "n1")})

    def test_a_tie_is_not_won_by_being_faster_in_another_case(self):
        bad = self.node("n1", at_speed(0.92, case="swap"), at_speed(1.04, case="spmv"), at_speed(1.2, case="copy"), name="bad.json")
        self.merge(bad, self.node("n1"), self.node("n2"), status=1)
        self.assertEqual(failures(self.verdict, "host", "case"), {("slow", "n1", "swap")})

    def test_a_merged_file_in_which_the_older_attempt_counts_fails_until_it_is_merged_again(self):
        machine = self.merge(self.node("n1", at_speed(0.7)), self.node("n1", day=2), self.node("n2"))
        machine["run"]["parts"][0]["started"] = day(3)
        self.write("machine.json", json.dumps(machine))
        self.assertEqual(failures(self.findings("machine.json", status=1), "host"), {("outdated", "n1")})
        self.merge("machine.json", status=1)
        self.assertEqual(failures(self.verdict, "host"), {("slow", "n1")})


class Repairs(NodeTest):
    def setUp(self):
        super().setUp()
        self.files = [self.node("n1", wrong()), self.node("n1", day=2), self.node("n2")]

    def test_a_wrong_result_stays_until_its_host_is_named_as_repaired(self):
        for flags in ((), self.repaired("n2", "n10")):
            self.assertEqual(self.merge(*self.files, *flags, status=1)["summary"]["failed"], 0)
            self.assertEqual(failures(self.verdict, *PLACE, "started"), {(*finding, day(1)) for finding in WRONG})
            self.assertEqual(self.hold("machine.json", "deck: deck.yaml", 1)["bad_hosts"], ["n1"])
        machine = self.merge(*self.files, *self.repaired("n1"))
        self.assertEqual(machine["run"]["repaired"], [{"host": "n1", "before": day(2)}])
        self.assertIn(("repaired", "n1", "swap"), notes(self.verdict, "host", "case"))
        self.assertEqual([r["status"] for r in machine["earlier_results"]].count("failed"), 1)
        self.assertEqual(self.hold("machine.json", "deck: deck.yaml")["bad_hosts"], [])

    def test_more_retests_and_merges_do_not_wear_it_away(self):
        self.merge(*self.files, status=1)
        for number in (3, 4):
            self.merge("machine.json", self.node("n1", day=number), status=1)
            self.assertEqual(failures(self.verdict, *PLACE), WRONG)

    def test_a_repair_is_remembered_by_later_merges(self):
        self.merge(*self.files, *self.repaired("n1"))
        self.merge(self.node("n3"), "machine.json", self.files[0], self.node("n1", day=3))

    def test_a_second_wrong_result_needs_a_second_repair(self):
        self.merge(*self.files, *self.repaired("n1"))
        self.merge("machine.json", self.node("n1", wrong(0, "spmv"), day=3), self.node("n1", day=4), status=1)
        self.assertEqual(failures(self.verdict, "host", "case", "started"), {("wrong_result", "n1", "spmv", day(3))})
        self.assertEqual(self.merge("machine.json", *self.repaired("n1"))["run"]["repaired"], [{"host": "n1", "before": day(4)}])

    def test_a_repair_needs_a_later_run_that_is_right(self):
        for files in (self.files[::2], [*self.files, self.node("n1", wrong(), day=3)], [self.files[0], self.node("n1", name="twin.json")]):
            self.merge(*files, *self.repaired("n1"), status=1)
            self.assertEqual(failures(self.verdict, *PLACE), WRONG)

    def test_a_repair_that_is_named_before_its_retest_clears_nothing(self):
        self.merge(self.files[0], *self.repaired("n1"), status=1)
        self.merge("machine.json", self.files[1], status=1)
        self.assertEqual(failures(self.verdict, *PLACE), WRONG)

    def test_the_list_of_repairs_may_spell_a_host_otherwise(self):
        long = [self.node("n1.hpc.example.org", wrong()), self.node("n1.hpc.example.org", day=2)]
        for files, name in ((self.files, "n1.hpc.example.org"), (self.files, "N1"), (self.files, "n[1-2]"), (long, "n1"),
                            ([long[0], self.files[1]], "n1")):
            with self.subTest(name):
                self.merge(*files, status=1)
                self.merge(*files, *self.repaired(name))
        self.merge(*long, *self.repaired("n1.other.example.org"), status=1)

    def test_a_name_that_could_be_two_hosts_repairs_neither(self):
        files = [file for host in ("n1.racka", "n1.rackb") for file in (self.node(host, wrong()), self.node(host, day=2))]
        self.assertEqual(self.merge(*files, *self.repaired("n1"), status=1)["summary"]["bad_hosts"], ["n1.racka", "n1.rackb"])
        self.assertEqual(self.merge(*files, *self.repaired("n1.rackb"), status=1)["summary"]["bad_hosts"], ["n1.racka"])

    def test_a_list_of_repairs_that_cannot_be_read_is_refused(self):
        self.assertIn("absent.txt", self.minimove("merge", *self.files, "--repaired", "absent.txt", "--json", "m.json", status=2))
        self.minimove("merge", *self.files, *self.repaired("n1"), "--json", "repaired.txt", status=2)
        self.assertEqual((self.folder / "repaired.txt").read_text(), "n1\n")

    def test_a_merged_file_from_which_the_earlier_attempts_were_cut_is_edited(self):
        machine = self.merge(*self.files, status=1)
        del machine["earlier"], machine["earlier_results"]
        self.assertEqual(failures(self.hold(self.write("cut.json", json.dumps(machine)), "deck: deck.yaml", 1)), {"edited"})

    def test_trend_keeps_a_wrong_result_until_a_merged_file_records_the_repair(self):
        files = [*self.files, self.node("n2", day=2)]
        self.assertEqual(failures(self.trend(*files, status=1), *PLACE), WRONG)
        self.merge(*files, *self.repaired("n1"))
        self.trend(*files, "machine.json")
        later = [self.node("n1", wrong(), day=3), *self.nodes(2, day=4)]
        self.assertEqual(failures(self.trend("machine.json", *later, status=1), "host", "started"), {("wrong_result", "n1", day(3))})


if __name__ == "__main__":
    unittest.main()
