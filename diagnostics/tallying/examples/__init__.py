"""A row as people look at it: an image, marked text or marked values, and rows like it."""
