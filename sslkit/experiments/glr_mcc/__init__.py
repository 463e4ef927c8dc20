"""The experiments of paper 1 (Yang et al. 2012)."""
