limits:
  kernal: 2%
