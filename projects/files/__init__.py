"""Stored files: written once, and deleted by one collector."""
