waivers:
  - {match: "softmax", up_to: 60%, from: 2ms, to: 3ms, reason: "fp32 accumulation"}
