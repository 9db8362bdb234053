"""Fails each allocation of a command in turn."""
import collections
import re

import pytest
from fault_support import inputs_fixture  # noqa: F401
from fault_support import OLD, content_of_only, fresh_output, is_sanitized, sample
from support import BUILD, run

COMMANDS = {
    "yaml": "merge features.yaml.zst --format=mpd",
    "indexed": "merge v0.memprofdata v2.memprofdata v4.memprofdata --format=yaml",
    "mpd": "merge both.mpd --weighted-input=2,both.mpd --failure-mode=warn --format=llvm",
    "old-clang": "merge both.mpd --memprof-version=2",
    "raw": "merge run.memprofraw --profiled-binary=prog --failure-mode=warn --format=mpd",
    "recording": "merge run.mpdrec --format=llvm",
    "counters": "merge run.profraw run.proftext run.profdata v4.memprofdata --format=llvm",
    "counters-text": "merge run.profraw --keep-vtable-symbols --text",
    "counters-old": "merge big-endian.profraw v2.profdata --failure-mode=warn",
    "traces": "merge late.proftext traces.profdata --text",
    "by-binary": "merge by-binary.profraw --binary-file=by-binary --format=llvm",
    "by-debug-info": "merge by-debug-info.profraw --debug-info=by-debug-info --format=llvm",
    "probes": "show --debug-info=by-debug-info --show-format=yaml",
    "counters-show": "show run.profdata --all-functions --topn=2",
    "samples": "merge --sample plain.txt plain.afdo gcc.afdo --text --output-size-limit=500",
    "samples-probes": "merge --sample probes.afdo probes.txt changed.txt --use-md5",
    "samples-contexts": "merge contexts.txt contexts.afdo --compress-all-sections",
    "counters-values": "show run.profdata --all-functions --ic-targets --detailed-summary "
                       "--detailed-summary-cutoffs=5,999",
    "counters-overlap": "overlap run.profdata run.profraw --value-cutoff=0",
    "counters-renamed": "merge run.proftext -r renames --no-function=tar --text",
    "order": "order runs.proftext --num-test-traces=1",
    "samples-nest": "merge --sample contexts.txt --sample-merge-cold-context "
                    "--profile-summary-cutoff-cold=500000 --convert-sample-profile-layout=nest",
    "samples-flat": "merge --sample plain.txt --convert-sample-profile-layout=flat",
    "samples-show": "show --sample contexts.txt --hot-func-list --detailed-summary",
    "samples-overlap": "overlap --sample plain.txt plain.afdo --value-cutoff=0",
    "supplement": "merge run.profraw --supplement-instr-with-sample=plain.txt --text "
                  "--suppl-min-size-threshold=0 --instr-prof-cold-threshold=9999",
    "tune": "merge both.mpd --tune",
    "audit": "audit both.mpd calls.yaml",
    "peek": "peek both.mpd .",
    "match": "match both.mpd calls.yaml --memprof-salvage-stale-profile --inline --entries --sweep",
    "match-alone": "match both.mpd --format=json",
    "show": "show both.mpd",
    "top": "top both.mpd",
    "diff": "diff both.mpd v4.memprofdata",
    "diff-moved": "diff both.mpd features.yaml.zst -n1",
    "diff-sites": "diff both.mpd features.yaml.zst --group=sites",
    "growth": "diff both.mpd features.yaml.zst --max-growth=1e9 --by=count --group=types",
    "top-sites": "top both.mpd --group=sites",
    "folded": "export both.mpd --format=folded",
    "pprof": "export both.mpd --format=pprof",
    "html": "export both.mpd --format=html",
    "html-compared": "export both.mpd --base features.yaml.zst --format=html --max-contexts=2",
}

# At how many failures: regcomp loses its own sets.
LEAKS_OF_OTHERS = {"peek": 4, "counters-renamed": 4}


def outcome(done, content, expected):
    if done.returncode == 0:
        return "the same result" if content == expected else "WRONG RESULT"
    if done.returncode != 1:
        return f"EXIT {done.returncode}"
    if content != OLD:
        return "LOST OUTPUT"
    return "an error" if re.search("error: .*memory", done.stderr) else "MISLEADING ERROR"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_allocation_may_fail(inputs, name):
    def attempt(number):
        output = fresh_output()
        done = run(BUILD / "mpdata_failing", *COMMANDS[name].split(), "-j1", "-o", output,
                   cwd=inputs, env={"FAIL_ALLOCATION": str(number)}, status=None, timeout=60)
        return done, content_of_only(output)

    done, expected = attempt(0)
    assert done.returncode == 0 and "@leaked" not in done.stderr, done.stderr
    total = int(re.search(r"@made allocations (\d+)", done.stderr)[1])
    assert total > 20
    numbers = range(1, total + 1)
    seen = collections.defaultdict(list)
    for number in sample(numbers, 25) if is_sanitized() else numbers:
        done, content = attempt(number)
        caller = re.search(r"@failed (\w+)", done.stderr)[1]
        leaked = re.search(r"(?:@leaked blocks|leaked in) (\d+)", done.stderr)
        leak = " AND A LEAK" if leaked else ""
        if leaked and caller == "libc" and name in LEAKS_OF_OTHERS:
            leak = " and another's leak"
            done.returncode = 1 if "LeakSanitizer" in done.stderr else done.returncode
        seen[caller, outcome(done, content, expected) + leak].append(number)
    print(name, total, {key: len(numbers) for key, numbers in seen.items()})
    assert len(seen["libc", "an error and another's leak"]) <= LEAKS_OF_OTHERS.get(name, 0)
    assert not {key: numbers for key, numbers in seen.items() if not key[1].islower()}
