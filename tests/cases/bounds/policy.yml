rules:
  - {match: "*", limit: 10%}
  - {match: "gemm*", limit: 2%, budget: 3.5ms}
  - {match: "flash*", required: true}
