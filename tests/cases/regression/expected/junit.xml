<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="kerngate" tests="7" failures="1" errors="0" time="0.009">
  <testsuite name="default" tests="7" failures="1" errors="0" time="0.009" skipped="2">
    <testcase classname="kerngate.default" name="total" time="0.008605617">
      <skipped message="inconclusive: 7.91 ms -&gt; 8.61 ms a step, +8.8% (limit 3.0%)">inconclusive: 7.91 ms -&gt; 8.61 ms a step, +8.8% (limit 3.0%)
over its limit, but within the noise; 2 runs a side would settle it</skipped>
    </testcase>
    <testcase classname="kerngate.default" name="step wall time" time="0.008630067">
      <skipped message="inconclusive: 7.93 ms -&gt; 8.63 ms a step, +8.8% (limit 5.0%)">inconclusive: 7.93 ms -&gt; 8.63 ms a step, +8.8% (limit 5.0%)
over its limit, but within the noise; 4 runs a side would settle it</skipped>
    </testcase>
    <testcase classname="kerngate.default" name="softmax" time="0.003004217">
      <failure message="2.00 ms -&gt; 3.00 ms a step, +49.9% (limit 5.0%)">2.00 ms -&gt; 3.00 ms a step, +49.9% (limit 5.0%)
slower launches (2.00 ms -&gt; 3.00 ms each)</failure>
    </testcase>
    <testcase classname="kerngate.default" name="gelu" time="0.000600650"/>
    <testcase classname="kerngate.default" name="add" time="0.000300017"/>
    <testcase classname="kerngate.default" name="gemm&lt;float, 128&gt;(float*, int)" time="0.004000917"/>
    <testcase classname="kerngate.default" name="norm" time="0.000699817"/>
  </testsuite>
</testsuites>
