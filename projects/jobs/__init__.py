"""The life of background work, written once for every kind."""
