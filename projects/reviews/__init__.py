"""Milestones, what teams submit for them, and how staff review and grade it."""
