# The parameters that `make book PROFILE=...` passes to each notebook, as notebook: {name: value}.
# Whatever is not set here keeps the value in the notebook's own parameters cell.
quick:

full:
