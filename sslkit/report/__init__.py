"""Tables, plots, checks and verdicts, in one style."""
