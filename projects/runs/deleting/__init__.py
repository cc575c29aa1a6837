"""Deleting a run to free its space, without forgetting that it was scored on dev."""
