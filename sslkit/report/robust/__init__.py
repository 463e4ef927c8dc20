"""Tables and figures of the experiments on RobustPropagation."""
