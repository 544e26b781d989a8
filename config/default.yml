# kerngate's built-in policy. Your .kerngate.yml needs only the keys that you change.
# kerngate's docs/policy.md describes every key, and its policy.schema.json checks them in an editor.
version: 1

limits:
  kernel: 5%           # a kernel fails when it is slower by more than this,
  floor: 0.1%          # and adds more than this share of the baseline total (or a time: 20us)
  total: 3%            # the sum of the gated kernels
  new: 2%              # a kernel that replaces nothing fails above this share of the total
  drift: 30%           # the most that a shift of all kernels together is put down to the machine
  api: off             # time in CUDA, HIP, HSA or Level Zero calls
  # step: 5%           # wall time of a step; once it is set, a run without steps is one step
  copies: 5%           # memory copies and fills
  # communication: 5%  # collectives; once it is set, also where one rank's waits are in their times
  memory: 5%           # the peak, where the trace has it
  improvement: 50%     # a total that falls by more, with work missing, is inconclusive
  creep: 10%           # a slow rise over many runs, in `trend --check`

noise: auto            # a change must stand clear of the noise; off: judge the plain totals
inconclusive: warn     # over the limit but inside the noise; fail: exit with 3
warmup: auto           # or the number of steps to leave out
allow: []              # different-device, truncated

hotspots:
  top: 10              # rows shown

# For each key, the first matching rule that sets it wins.
# rules:
#   - {match: "*flash_fwd*", limit: 2%, budget: 1.5ms, required: true}
#   - {match: "*debug_dump*", ignore: true}

# Slowdowns that you have accepted.
# waivers:
#   - {match: "*layer_norm*", up_to: 20%, reason: "fp32 accumulation", until: 2027-03-01}
