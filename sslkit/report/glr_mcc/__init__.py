"""The tables and figures of paper 1 (Yang et al. 2012), drawn from their trials."""
