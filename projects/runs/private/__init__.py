"""Runs on data that cannot be uploaded, and on tasks that the site cannot score itself."""
