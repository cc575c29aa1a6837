"""Other ways to serve a model. All but `servers.py` run in the rivals' own environments."""
