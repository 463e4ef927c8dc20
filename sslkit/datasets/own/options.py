"""What a user can say about their file."""

from sslkit.labelling.reading.options import ReadOptions

__all__ = ["ReadOptions"]
