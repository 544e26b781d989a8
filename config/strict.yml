# For a dedicated runner with locked clocks, and three or more runs a side.
version: 1

limits:
  kernel: 2%
  floor: 0.05%
  total: 1%
  new: 0.5%
  drift: 5%            # with locked clocks, a larger shift is the code
  step: 3%             # catches a lost overlap or a new synchronisation
  copies: 10%

inconclusive: fail     # a change that cannot be told from noise needs more runs
