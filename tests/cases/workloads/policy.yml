workloads:
  - {name: prefill, baseline: runs/base.csv, candidate: runs/same.csv}
  - {name: decode, baseline: runs/base.csv, candidate: runs/slower.csv}
