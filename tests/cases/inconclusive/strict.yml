inconclusive: fail
