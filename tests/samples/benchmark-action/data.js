window.BENCHMARK_DATA = {
  "lastUpdate": 1767348000000,
  "repoUrl": "https://example.com/team/kernels",
  "entries": {
    "C++": [
      {"commit": {"id": "aaaa111", "timestamp": "2026-01-01T12:00:00+02:00"}, "date": 1767261700000, "tool": "googlecpp",
       "benches": [{"name": "BM_sum", "value": 900, "unit": "ns/iter"}]},
      {"commit": {"id": "bbbb222", "timestamp": "2026-01-02T10:00:00Z"}, "date": 1767348000000, "tool": "googlecpp",
       "benches": [{"name": "BM_sum", "value": 1.5, "unit": "us/iter"}]}
    ],
    "Model": [
      {"commit": {"id": "bbbb222", "timestamp": "2026-01-02T10:00:00Z"}, "date": 1767348050000, "tool": "customBiggerIsBetter",
       "benches": [{"name": "accuracy", "value": 71.5, "unit": "Percent"}]}
    ]
  }
}
