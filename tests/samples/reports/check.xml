<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="kerngate" tests="9" failures="3" errors="0" time="0.010">
  <testsuite name="default" tests="9" failures="3" errors="0" time="0.010" skipped="0">
    <testcase classname="kerngate.default" name="total" time="0.010400000">
      <failure message="8.00 ms -&gt; 10.4 ms a step, +30.0% (limit 3.0%)">8.00 ms -&gt; 10.4 ms a step, +30.0% (limit 3.0%)</failure>
    </testcase>
    <testcase classname="kerngate.default" name="step wall time" time="0.010675000">
      <failure message="8.28 ms -&gt; 10.7 ms a step, +28.9% (limit 5.0%)">8.28 ms -&gt; 10.7 ms a step, +28.9% (limit 5.0%)</failure>
    </testcase>
    <testcase classname="kerngate.default" name="softmax" time="0.005000000">
      <failure message="2.00 ms -&gt; 5.00 ms a step, +150.0% (limit 5.0%)">2.00 ms -&gt; 5.00 ms a step, +150.0% (limit 5.0%)
slower launches (2.00 ms -&gt; 5.00 ms each)</failure>
    </testcase>
    <testcase classname="kerngate.default" name="copy: Memcpy HtoD (Pinned -&gt; Device)" time="0.000205000"/>
    <testcase classname="kerngate.default" name="gemm" time="0.004000000"/>
    <testcase classname="kerngate.default" name="gelu" time="0.000600000"/>
    <testcase classname="kerngate.default" name="add" time="0.000300000"/>
    <testcase classname="kerngate.default" name="norm" time="0.000500000"/>
    <testcase classname="kerngate.default" name="scale" time="0.000000000"/>
  </testsuite>
</testsuites>
