"""Readers for a user's files: the clean result, or one message that names every problem."""
