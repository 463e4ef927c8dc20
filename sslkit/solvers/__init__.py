"""Numerical solvers: arrays in, a result with its certificate out."""
