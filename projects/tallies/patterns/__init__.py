"""Weak slices, and browsing a run's dev rows."""
