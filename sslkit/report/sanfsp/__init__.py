"""The figures and tables of Tao and others (2014)."""
