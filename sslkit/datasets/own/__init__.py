"""Readers for a user's own files: the clean result, or a message that names the fix."""
