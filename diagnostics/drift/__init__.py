"""The fourth stage: whether a model holds in use."""
