# For shared or virtual machines. Repeat runs help more than wide limits do: give each side three,
# and let `kerngate calibrate` measure what this runner can detect.
version: 1

limits:
  kernel: 15%
  floor: 1%            # small kernels jitter the most
  total: 10%
  new: 5%
  drift: 50%           # a neighbour or another host can slow everything at once
