"""Metrics: what each is called, how it is computed, and how sure its value is."""
