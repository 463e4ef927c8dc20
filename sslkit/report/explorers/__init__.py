"""The values behind the book's explorers, and the static picture that a notebook shows of each."""
