"""No bad node hides in a machine, and each is named as the scheduler knows it."""
import unittest

from job_array import at_speed
from nodes import CASES, NodeTest, built, expecting, noisy, skipped, soaked, with_device, wrong
from support import failures, notes

DECK = "deck: deck.yaml\n"


def hosts(first, last):
    return sorted(f"n{number}" for number in range(first, last + 1))


class Speed(NodeTest):
    def test_the_slow_part_of_a_machine_fails_however_large_it_is(self):
        sound, slow = self.nodes(20), self.nodes(20, at_speed(0.7), day=2)
        for count in (1, 10, 13, 14, 17, 18):
            with self.subTest(count):
                self.merge(*slow[:count], *sound[count:], status=1)
                self.assertEqual((failures(self.verdict), self.verdict["bad_hosts"]), ({"slow"}, hosts(1, count)))

    def test_two_slow_nodes_of_three_fail(self):
        self.merge(*self.nodes(2, at_speed(0.9)), self.node("n3"), status=1)
        self.assertEqual(self.verdict["bad_hosts"], ["n1", "n2"])

    def test_under_a_tenth_that_are_fast_are_noted_and_a_reference_fails_the_rest(self):
        self.merge(*self.nodes(19, at_speed(0.7)), self.node("n20"))
        self.assertEqual({host for code, host in notes(self.verdict, "host") if code == "fast"}, {"n20"})
        self.assertEqual(self.hold("machine.json", "reference: n20-1.json", 1)["bad_hosts"], hosts(1, 19))

    def test_the_finding_has_the_device_its_rate_and_the_limit(self):
        self.merge(self.node("n1", at_speed(0.951, rank=3, case="swap")), self.node("n2"))
        self.merge(self.node("n1"), self.node("n2", at_speed(0.949, rank=3, case="swap")), status=1)
        finding, = (f for f in self.verdict["findings"] if f["severity"] == "fail")
        self.assertEqual([finding[key] for key in ("code", "host", "device", "rank", "case", "variant", "case_index")],
                         ["slow", "n2", "GPU-n2-3", 7, "swap", "tuned", 1])
        for key, value in (("value", 474.5), ("limit", 475), ("standard", 500)):
            self.assertAlmostEqual(finding[key], value)

    def test_a_case_that_the_host_bounds_has_more_room_but_never_over_a_quarter(self):
        for noise, least in (("5%", 0.85), ("20%", 0.8), ("90%", 0.75)):
            model = self.design(cases=[CASES[0].replace("25%", noise)])
            self.findings(self.node("n1", at_speed(least + 0.001, rank=1), model=model))
            verdict = self.findings(self.node("n1", at_speed(least - 0.001, rank=1), model=model), status=1)
            self.assertEqual(failures(verdict, "device"), {("slow", "GPU-n1-1")})

    def test_noise_does_not_excuse_a_slow_device(self):
        model = self.design(defaults="variant: tuned")
        verdict = self.findings(self.node("n1", at_speed(0.9, rank=1, case="swap"), noisy(0.8, rank=1), model=model), status=1)
        self.assertEqual(failures(verdict, "device"), {("slow", "GPU-n1-1")})

    def test_a_noisy_node_is_drained(self):
        self.merge(self.node("n1", noisy(0.06, rank=1)), self.node("n2", noisy(0.04), noisy(0.24, case="copy")), status=1)
        verdict = self.hold("machine.json", DECK, 1)
        self.assertEqual(failures(verdict, "device", "case", "limit"), {("noisy", "GPU-n1-1", "swap", 0.05)})
        self.assertEqual(verdict["bad_hosts"], ["n1"])

    def test_max_spread_is_one_more_rule_and_replaces_none(self):
        close = self.node("n1", at_speed(0.97, rank=2))
        self.hold(close, "max_spread: 4%")
        self.assertEqual(failures(self.hold(close, "max_spread: 2%", 1), "device"), {("spread", "GPU-n1-2")})
        model = self.design(defaults="variant: tuned, max_spread: 50%")
        verdict = self.findings(self.node("n1", at_speed(0.9, rank=2), model=model), status=1)
        self.assertEqual(failures(verdict, "device"), {("slow", "GPU-n1-2")})

    def test_a_device_that_slows_during_a_soak_fails_whether_late_or_at_once(self):
        self.findings(self.node("n1", soaked(1, 1, 1, 1, 1, 1, 1.04, 1.04)))
        for times, drift in (((1, 1, 1, 1, 1, 1, 1.06, 1.06), 0.06), ((1,) + (1.12,) * 39, 0.12)):
            verdict = self.findings(self.node("n1", soaked(*times)), status=1)
            self.assertEqual(failures(verdict, "case"), {("drift", "swap"), ("drift", "spmv")})
            self.assertAlmostEqual(next(f["value"] for f in verdict["findings"] if f["code"] == "drift"), drift)


class Devices(NodeTest):
    def test_the_fewer_of_two_models_fail_whatever_their_speed(self):
        for speed in (0.5, 1, 1.2):
            self.merge(*self.nodes(2), self.node("n3", with_device(name="simulated GPU rev B"), at_speed(speed)), status=1)
            self.assertEqual(failures(self.verdict, "host"), {("mixed_devices", "n3")})

    def test_one_gpu_of_another_model_fails_its_node(self):
        verdict = self.findings(self.node("n1", with_device(3, name="other"), at_speed(0.5, rank=3)), status=1)
        self.assertEqual(failures(verdict, "device"), {("mixed_devices", "GPU-n1-3")})

    def test_in_a_tie_of_models_all_fail(self):
        self.merge(self.node("n1"), self.node("n2", with_device(name="other")), status=1)
        self.assertEqual(failures(self.verdict, "host"), {("mixed_devices", "n1"), ("mixed_devices", "n2")})

    def test_a_gpu_that_is_on_two_hosts_fails_both(self):
        self.merge(*self.nodes(2), self.node("n3", with_device(1, id="GPU-n2-3")), status=1)
        self.assertEqual(failures(self.verdict, "host", "device"), {("duplicate_device", host, "GPU-n2-3") for host in ("n2", "n3")})

    def test_ids_that_only_say_where_a_gpu_is_may_repeat(self):
        self.merge(*self.nodes(2, *(with_device(rank, id=f"0000:0{rank}:00.0") for rank in range(4))))

    def test_two_ranks_on_one_gpu_are_one_device(self):
        verdict = self.hold(self.node("n1", with_device(3, id="GPU-n1-0")), "devices_per_host: 4", 1)
        self.assertEqual(failures(verdict, "host", "value", "limit"), {("few_devices", "n1", 3, 4)})

    def test_hosts_that_are_short_of_devices_fail_even_if_they_are_most(self):
        self.merge(*self.nodes(8, model=self.design(3)), *self.nodes(2, first=9), status=1)
        self.assertEqual(failures(self.verdict, "host", "value", "limit"), {("few_devices", host, 3, 4) for host in hosts(1, 8)})

    def test_an_uncorrected_ecc_error_fails_and_a_corrected_one_is_noted(self):
        def errors(**counts):
            return with_device(1, ecc_errors={**counts, "counters": counts})
        self.assertIn(("ecc_errors", 7), notes(self.findings(self.node("n1", errors(corrected=7, uncorrected=0))), "value"))
        verdict = self.findings(self.node("n1", errors(corrected=7, uncorrected=1)), status=1)
        self.assertEqual(failures(verdict, "device", "value"), {("ecc_errors", "GPU-n1-1", 1)})

    def test_a_node_that_skips_a_case_or_has_loose_arithmetic_is_drained(self):
        for change, code in ((skipped(), "skipped"), (built(flags="-O3 -Ofast"), "loose_arithmetic")):
            self.merge(*self.nodes(2), self.node("n3", change), status=1)
            self.assertEqual(failures(self.verdict, "host"), {(code, "n3")})


class Months(NodeTest):
    def setUp(self):
        super().setUp()
        self.merge(*self.nodes(3), output="1.json")
        self.merge(self.node("n1", wrong(), day=2), *self.nodes(2, first=2, day=2), output="2.json", status=1)
        spare = self.node("n3", with_device(0, id="GPU-spare"), at_speed(0.7, rank=0), day=3)
        self.merge(*self.nodes(2, day=3), spare, output="3.json", status=1)

    def test_trend_names_a_slow_spare_and_a_gpu_that_was_once_wrong(self):
        for files in (("1.json", "2.json", "3.json"), sorted(path.name for path in self.folder.glob("n?-?.json"))):
            history = self.trend(*files, status=1)
            self.assertEqual(failures(history, "host", "device"), {("wrong_result", "n1", "GPU-n1-2"), ("slow", "n3", "GPU-spare")})
            self.assertEqual((history["verdict"], history["bad_hosts"]), ("fail", ["n1", "n3"]))
            self.assertEqual(history["slow"], [{"host": "n3", "device": "GPU-spare"}])

    def test_compare_fails_a_run_that_fails_by_itself(self):
        printed = self.minimove("compare", "1.json", "3.json", status=1)
        self.assertRegex(printed, r"(?s)Verdict: fail\n.*  - slow: .*GPU-spare.*\nBad hosts: n3\n$")
        self.assertNotRegex(printed, r"\bpass")


class Unmerged(NodeTest):
    """trend, given the files of a job array as they are."""

    def test_a_slow_spare_node_fails_in_its_first_run_and_in_its_second(self):
        files = [*self.nodes(3), *self.nodes(3, day=2), self.node("n4", at_speed(0.7), day=2)]
        self.assertEqual(failures(self.trend(*files, status=1), "host"), {("slow", "n4")})
        files += [*self.nodes(3, day=3), self.node("n4", at_speed(0.7), day=3)]
        self.assertEqual(failures(self.trend(*files, status=1), "host"), {("slow", "n4")})

    def test_a_node_that_is_short_of_a_gpu_or_has_anothers_fails(self):
        for spare, code, bad in ((self.node("n3", model=self.design(3), name="short.json"), "few_devices", ["n3"]),
                                 (self.node("n3", with_device(0, id="GPU-n2-0")), "duplicate_device", ["n2", "n3"])):
            with self.subTest(code):
                history = self.trend(*self.nodes(2), spare, status=1)
                self.assertEqual((failures(history), history["bad_hosts"]), ({code}, bad))

    def test_a_run_of_another_deck_clears_no_failure_of_a_case(self):
        slow = self.node("n1", at_speed(0.5, case="swap", rank=0))
        again = self.node("n1", day=2)
        other = self.node("n1", day=3, model=self.design(cases=CASES[2:]))
        self.assertEqual(failures(self.trend(slow, other, status=1), "case"), {("slow", "swap")})
        self.trend(slow, again, other)

    def test_a_slow_spare_node_of_another_model_fails(self):
        spare = self.node("n4", with_device(name="simulated GPU rev B"), at_speed(0.7), day=2)
        self.assertEqual(self.trend(*self.nodes(3), *self.nodes(3, day=2), spare, status=1)["bad_hosts"], ["n4"])


class Names(NodeTest):
    def test_a_short_name_does_not_stand_for_two_hosts_of_the_list(self):
        self.write("hosts.txt", "n1.racka\nn1.rackb\n")
        expected = {("ambiguous_host", "n1"), ("missing_host", "n1.racka"), ("missing_host", "n1.rackb")}
        self.assertEqual(failures(self.hold(self.node("n1"), "hosts: hosts.txt", 1), "host"), expected)
        self.assertEqual(failures(self.findings(self.node("n1", expecting("n1.racka", "n1.rackb")), status=1), "host"), expected)
        self.assertEqual(failures(self.hold(self.node("n1.racka"), "hosts: hosts.txt", 1), "host"), {("missing_host", "n1.rackb")})
        self.merge(self.node("n1.racka"), self.node("N1.RackB"))
        self.hold("machine.json", "hosts: hosts.txt")

    def test_a_retest_under_a_short_name_replaces_neither_of_two_hosts(self):
        self.merge(self.node("n1.racka", at_speed(0.7)), self.node("n1.rackb"), self.node("n1", day=2), status=1)
        self.assertEqual(failures(self.verdict, "host"), {("slow", "n1.racka"), ("ambiguous_host", "n1")})

    def test_the_drain_list_has_the_spelling_of_the_list_of_hosts(self):
        for listed, own in (("gpu07", "gpu07.hpc.example.org"), ("gpu07.hpc.example.org", "gpu07"), ("gpu07", "GPU07")):
            self.write("hosts.txt", listed + "\n")
            self.assertEqual(self.hold(self.node(own, wrong()), "hosts: hosts.txt", 1)["bad_hosts"], [listed])
            self.merge(self.node(own, wrong(), expecting(listed)), self.node(own, day=2), status=1)
            self.assertEqual(failures(self.verdict, "host"), {("wrong_result", listed)})

    def test_so_have_trend_and_compare(self):
        files = [self.node("gpu07.hpc.example.org", expecting("gpu07"), at_speed(speed), day=day) for day, speed in ((1, 1), (2, 0.8))]
        with self.subTest("trend"):
            self.assertEqual(self.trend(*files, status=1)["bad_hosts"], ["gpu07"])
        self.assertIn("\nBad hosts: gpu07\n", self.minimove("compare", *files, status=1))

    def test_the_defaults_in_a_slurm_configuration_are_no_host(self):
        self.merge(self.node("gpu07"), self.node("gpu08"))
        for defaults in ("NodeName=DEFAULT", "nodename=default"):
            self.write("slurm.conf", f"{defaults} Sockets=2\nNodeName=gpu[07-09] Gres=gpu:4\nPartitionName=all Nodes=gpu[07-09]\n")
            self.assertEqual(failures(self.hold("machine.json", "hosts: slurm.conf", 1), "host"), {("missing_host", "gpu09")})

    def test_no_other_setting_in_a_slurm_configuration_is_a_host(self):
        self.merge(self.node("n1"), self.node("n2"))
        for nodes in ("NodeName=n1,n2 Features=rack1,ib", "NodeName=n[1-2] Gres=gpu:h100:4,mps:400", 'NodeName=n[1,2] Reason="bad dimm"',
                      "NodeName=slurm[1-2] NodeHostname=n[1-2]", "NodeName=n[1-2] CPUs=64 \\\n  Features=a,b"):
            self.write("slurm.conf", f"{nodes}\nNodeName=n3\nPartitionName=all Nodes=n1,login\n")
            self.assertEqual(self.hold("machine.json", "hosts: slurm.conf", 1)["bad_hosts"], ["n3"], nodes)


if __name__ == "__main__":
    unittest.main()
