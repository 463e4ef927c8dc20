"""Read a user's table, array file or folder of images."""

from sslkit.labelling.data import EXAMPLE_TABLE, OwnData, read_own_data

__all__ = ["EXAMPLE_TABLE", "OwnData", "read_own_data"]
