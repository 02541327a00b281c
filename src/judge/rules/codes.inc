// Each finding's code, its severity, and the sentence that follows its case. docs/procurement.md lists them.
// `terms` fails a run that is held to terms, and is a note in any other. An uncorrected ECC error fails, and a
// contract can make failures of ecc_off, modified_build and low_floor.

// What was run
MINIMOVE_CODE(edited, fail, "the file was edited or damaged: {detail}")
MINIMOVE_CODE(wrong_result, fail, "failed: {detail}")
MINIMOVE_CODE(incomplete, fail, "the run is incomplete: {value:.0f} of its {limit:.0f} results are there")
MINIMOVE_CODE(unfinished, fail, "a rank has no result of {value:.0f} of the cases that others ran")
MINIMOVE_CODE(lost, fail, "a rank was lost: {detail}")
MINIMOVE_CODE(skipped, fail, "was skipped where it should run: {detail}")
MINIMOVE_CODE(cut_short, fail, "was ended by the fault of one rank, so run all of its ranks again")
MINIMOVE_CODE(nothing_ran, fail, "no case ran")
MINIMOVE_CODE(not_run, terms, "ran on no rank: {detail}")
MINIMOVE_CODE(baseline_only, note, "the build has no tuned tier, so only the baseline ran")
MINIMOVE_CODE(unverified, terms, "is unverified: {detail}")
MINIMOVE_CODE(no_peer, terms, "cases were skipped, since this build has no {detail} peer for them")
MINIMOVE_CODE(changed_deck, terms, "the deck was changed by {detail}")

// Whether a rate counts
MINIMOVE_CODE(untimed, fail, "has a weight or a floor, but no rate that counts")
MINIMOVE_CODE(no_score, fail, "no case of the baseline or the tuned tier has a weight")
MINIMOVE_CODE(cache_sized, fail, "is cache-sized: its working set is {value:.3g} times the last-level cache, under {limit:g}")
MINIMOVE_CODE(few_samples, fail, "has {value:.0f} samples, and {limit:.0f} are needed to show a spread")
MINIMOVE_CODE(noisy, fail, "is too noisy: its spread is {percent:.3g}%, over {limit_percent:g}%")
MINIMOVE_CODE(no_ceiling, fail, "has no ceiling, so its rate cannot be held against the hardware")
MINIMOVE_CODE(beyond_hardware, fail, "is faster than the hardware allows: {value:.3g} times the ceiling")

// Speed
MINIMOVE_CODE(under_floor, fail, "is under its floor of {limit:.4g} GB/s, at {value:.4g}")
MINIMOVE_CODE(slow, fail, "is {below:.3g}% slow: {value:.4g} GB/s, against a median of {standard:.4g}")
MINIMOVE_CODE(spread, fail, "spreads by {percent:.3g}% of its mean, over {limit_percent:g}%")
MINIMOVE_CODE(drift, fail, "slowed by {percent:.3g}% during the soak, over {limit_percent:.3g}%")
MINIMOVE_CODE(fast, note, "is well above the median of {standard:.4g} GB/s, at {value:.4g}, so the other devices may all be slow")
MINIMOVE_CODE(slow_link, fail, "has a slow link {detail}: {value:.4g} GB/s, under {limit:.4g}")
MINIMOVE_CODE(slow_rank_links, fail, "is slow on most links of a rank, down to {value:.4g} GB/s, under {limit:.4g}")
MINIMOVE_CODE(slow_host_links, fail, "is slow on most links of a host, down to {value:.4g} GB/s, under {limit:.4g}")
MINIMOVE_CODE(unlinked, fail, "timed no link to another host; run it again in one job with other hosts")

// Hosts and devices
MINIMOVE_CODE(missing_host, fail, "an expected host is missing")
MINIMOVE_CODE(ambiguous_host, terms, "a name could be that of several hosts")
MINIMOVE_CODE(few_devices, fail, "a host has {value:.0f} of {limit:.0f} devices")
MINIMOVE_CODE(other_device, fail, "the device is {detail}, which the contract does not name")
MINIMOVE_CODE(mixed_devices, terms, "the device is {detail}, and not of the model that most are")
MINIMOVE_CODE(duplicate_device, terms, "the same GPU is on another host too")
MINIMOVE_CODE(ecc_off, note, "ECC is off")
MINIMOVE_CODE(ecc_errors, note, "there were {value:.0f} {detail} ECC errors during the run")
MINIMOVE_CODE(shared_device, note, "a rank shares its device")
MINIMOVE_CODE(far_from_gpu, note, "a rank is far from its GPU")
MINIMOVE_CODE(unusual, note, "its {detail} is {value:g}, against {standard:g}")
MINIMOVE_CODE(throttled, note, "it is throttled: {detail}")

// The build
MINIMOVE_CODE(loose_arithmetic, terms, "the build's arithmetic is not IEEE's: {detail}")
MINIMOVE_CODE(modified_build, note, "the build was modified: its sources differ from commit {detail:.12}")
MINIMOVE_CODE(other_commit, fail, "the revision is {detail}, which is not the contract's commit")
MINIMOVE_CODE(unknown_commit, note, "the build is of an unknown revision")
MINIMOVE_CODE(unmeasured_launch, note, "the tuned score is from launch parameters that were never measured on this kind of GPU; minimove tune measures them")
MINIMOVE_CODE(setups_differ, note, "the runs differ in their {detail}")
MINIMOVE_CODE(sizes_differ, note, "ran at other sizes, from {value:.4g} to {limit:.4g} bytes, since the devices differ in memory or cache")

// Attempts
MINIMOVE_CODE(outdated, fail, "a later attempt was replaced by an earlier one; merge the file again")
MINIMOVE_CODE(repaired, note, "failed before a repair: {detail}")
MINIMOVE_CODE(replaced, note, "an attempt was replaced: {detail}")
MINIMOVE_CODE(untested_device, note, "a GPU is only in an attempt that was replaced, so no verdict covers it")
MINIMOVE_CODE(merged, note, "it is merged from {value:.0f} runs, which need not have run at once")
MINIMOVE_CODE(resumed, note, "the run was resumed at {detail}, with {value:.0f} of its {limit:.0f} cases kept")
MINIMOVE_CODE(verdict_changed, note, "the file's own summary has other findings: it was judged by another release, or edited")

// The contract
MINIMOVE_CODE(other_deck, fail, "the run is of another deck: {detail}")
MINIMOVE_CODE(bad_reference, fail, "the reference does not pass: it has {detail}")
MINIMOVE_CODE(no_reference_rate, fail, "has no floor to meet: the reference has no verified rate of that very case")
MINIMOVE_CODE(no_soak, fail, "the contract has a max_drift, but no case was soaked")
MINIMOVE_CODE(short_soak, fail, "the soak lasted {value:.0f} s, and the contract asks for {limit:.0f}")
MINIMOVE_CODE(under_score, fail, "the {detail} score is {value:.4g} GB/s, under the contract's {limit:.4g}")
MINIMOVE_CODE(low_score, fail, "the contract's least {detail} score, {limit:g} GB/s, is under a hundredth of the run's; write a share with %")
MINIMOVE_CODE(too_early, fail, "a host ran before {detail}")
MINIMOVE_CODE(many_attempts, fail, "a host took {value:.0f} attempts, and the contract allows {limit:.0f}")
MINIMOVE_CODE(unused_floor, fail, "the contract's default floor reaches no case that was timed")
MINIMOVE_CODE(no_deck, note, "the contract has neither a deck nor a reference, so any cases will do")
MINIMOVE_CODE(low_floor, note, "has a floor of {limit:g} GB/s, which is under a hundredth of its rate")

// Between runs
MINIMOVE_CODE(declined, fail, "fell by {below:.1f}%, from {standard:.4g} to {value:.4g} GB/s")
MINIMOVE_CODE(maybe_declined, terms, "seems to have fallen by {below:.1f}%, but is too noisy to tell")
MINIMOVE_CODE(vanished, fail, "a device has vanished: {detail}")
MINIMOVE_CODE(exchanged, note, "a device was replaced: {detail}")
MINIMOVE_CODE(not_followed, note, "no device is in two runs, so none is held against itself")
MINIMOVE_CODE(no_unchanged_run, fail, "the bid's result is of a modified build; that of the unchanged source goes there, and this one in patched_result")
MINIMOVE_CODE(second_run, fail, "the bid has a patched_result, which needs 'patches: tuned' in the contract")
MINIMOVE_CODE(unlike_runs, fail, "the bid's two runs differ in their {detail}")
MINIMOVE_CODE(lone_device, note, "one device ran alone, with no others to compete for its host")
MINIMOVE_CODE(one_memory, note, "its GPU shares the host's memory, so its transfers cross no link")
MINIMOVE_CODE(narrow_factor, note, "the factor {detail} is for the case of that name alone")
