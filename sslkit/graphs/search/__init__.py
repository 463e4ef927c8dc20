"""Nearest neighbours of dense or sparse rows."""

from sslkit.graphs.search.neighbours import EXACT_ROWS, Neighbours, NeighbourSearch

__all__ = ["EXACT_ROWS", "NeighbourSearch", "Neighbours"]
