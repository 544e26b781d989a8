<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="kerngate" tests="1" failures="0" errors="1" time="0.000">
  <testsuite name="kerngate" tests="1" failures="0" errors="1" time="0.000" skipped="0">
    <testcase classname="kerngate" name="comparison" time="0.000000000">
      <error message="missing.csv: cannot read it: No such file or directory">missing.csv: cannot read it: No such file or directory
check the path, and that the profiler wrote its output there</error>
    </testcase>
  </testsuite>
</testsuites>
