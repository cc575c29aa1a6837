"""Sets of dev rows, named by one or two conditions, on which a model does clearly worse."""
