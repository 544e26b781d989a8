<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="kerngate" tests="7" failures="1" errors="0" time="0.008">
  <testsuite name="default" tests="7" failures="1" errors="0" time="0.008" skipped="0">
    <testcase classname="kerngate.default" name="total" time="0.007982867"/>
    <testcase classname="kerngate.default" name="step wall time" time="0.008007717"/>
    <testcase classname="kerngate.default" name="norm" time="0.001081700">
      <failure message="inconclusive: 999 us -&gt; 1.08 ms a step, +8.3% (limit 5.0%)">inconclusive: 999 us -&gt; 1.08 ms a step, +8.3% (limit 5.0%)
over its limit, but within the noise; 3 runs a side would settle it; slower launches (999 us -&gt; 1.08 ms each)</failure>
    </testcase>
    <testcase classname="kerngate.default" name="add" time="0.000300417"/>
    <testcase classname="kerngate.default" name="gelu" time="0.000600200"/>
    <testcase classname="kerngate.default" name="gemm&lt;float, 128&gt;(float*, int)" time="0.004001850"/>
    <testcase classname="kerngate.default" name="softmax" time="0.001998700"/>
  </testsuite>
</testsuites>
