<?xml version="1.0" encoding="UTF-8"?>
<Catch name="catch">
  <Group name="catch">
    <TestCase name="Fibonacci" filename="c.cpp" line="5">
      <BenchmarkResults name="fib 10" samples="10" resamples="100" iterations="105" clockResolution="67.1657" estimatedDuration="677250">
        <!--All values in nano seconds-->
        <mean value="4335.66" lowerBound="484.992" upperBound="15882.9" ci="0.95"/>
        <standardDeviation value="11545.1" lowerBound="2.33441" upperBound="18852.5" ci="0.95"/>
        <outliers variance="0.899822" lowMild="0" lowSevere="0" highMild="1" highSevere="1"/>
      </BenchmarkResults>
      <BenchmarkResults name="a rather long name that has to be wrapped over lines &lt;20>" samples="10" resamples="100" iterations="1" clockResolution="67.1657" estimatedDuration="697670">
        <!--All values in nano seconds-->
        <mean value="60628.8" lowerBound="59715.3" upperBound="63206.8" ci="0.95"/>
        <standardDeviation value="2591.82" lowerBound="754.721" upperBound="4003.27" ci="0.95"/>
        <outliers variance="0.0914499" lowMild="0" lowSevere="0" highMild="0" highSevere="1"/>
      </BenchmarkResults>
      <Section name="deep" filename="c.cpp" line="6">
        <BenchmarkResults name="fib 10" samples="10" resamples="100" iterations="47" clockResolution="67.1657" estimatedDuration="685260">
          <!--All values in nano seconds-->
          <mean value="1248.13" lowerBound="1228.81" upperBound="1294.04" ci="0.95"/>
          <standardDeviation value="46.5567" lowerBound="0.74115" upperBound="75.4188" ci="0.95"/>
          <outliers variance="0.09" lowMild="0" lowSevere="0" highMild="0" highSevere="2"/>
        </BenchmarkResults>
        <OverallResults successes="0" failures="0" expectedFailures="0"/>
      </Section>
      <OverallResult success="true"/>
    </TestCase>
    <TestCase name="Broken" filename="c.cpp" line="7">
      <BenchmarkResults name="throws">
        <failed message="no device"/>
      </BenchmarkResults>
      <OverallResult success="true"/>
    </TestCase>
    <OverallResults successes="0" failures="0" expectedFailures="0"/>
    <OverallResultsCases successes="2" failures="0" expectedFailures="0"/>
  </Group>
  <OverallResults successes="0" failures="0" expectedFailures="0"/>
  <OverallResultsCases successes="2" failures="0" expectedFailures="0"/>
</Catch>
