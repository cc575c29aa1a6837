"""What a deployment is asked in use, and what the team learns from it."""
