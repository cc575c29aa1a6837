"""Altered copies of training rows, made to resemble the data that a model will meet."""
