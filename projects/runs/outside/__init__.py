"""Runs whose predictions were made elsewhere, and the client that sends them."""
