"""Graph builders: points in, sparse weights out."""
