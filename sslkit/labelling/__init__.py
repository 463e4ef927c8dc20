"""A user's file in, labels out. Importing this package loads nothing, so commands start fast."""
