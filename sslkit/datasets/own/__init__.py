"""The public import paths of the readers, whose code is in :mod:`sslkit.labelling`."""
