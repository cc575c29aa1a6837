"""Plumbing that every page, route and command shares."""
