<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
<testsuite name="fg-diff" tests="2" failures="2" errors="0" skipped="0" time="0">
<testcase classname="fg-diff.program" name="whole program" time="0"><failure message="Whole program: 21 → 91 samples, +70, +333.3% (could be +109.5% to +796.5%): slower." type="regression">Whole program: 21 → 91 samples, +70, +333.3% (could be +109.5% to +796.5%): slower.
</failure></testcase>
<testcase classname="fg-diff.functions" name="x" time="0"><failure message="self 20 → 90 samples, +70, +350.0% (95% interval +36.6 to +103)" type="regression">self 20 → 90 samples, +70, +350.0% (95% interval +36.6 to +103)
app → main → x</failure></testcase>
<system-err>A single run cannot show how much runs vary. 5 runs a side would confirm this, and find smaller changes.
</system-err>
</testsuite>
</testsuites>
