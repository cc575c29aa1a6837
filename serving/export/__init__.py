"""A run as a folder that Docker builds. `standalone` is the part that runs inside it."""
