"""Backups, deleting a project, and exporting or erasing an account."""
