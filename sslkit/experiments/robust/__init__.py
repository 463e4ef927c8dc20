"""RobustPropagation against its peers, and without each of its ingredients."""
