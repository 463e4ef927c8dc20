"""Each table and figure as a declared protocol, with the runner, records and claims."""
