"""The prediction server for one model in a folder, with no database and no network."""
