"""What takes up a team's space, and freeing it."""
