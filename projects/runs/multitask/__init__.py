"""The pages of a run that predicts several labels."""
