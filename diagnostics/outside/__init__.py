"""Models trained elsewhere, of which only the predictions are known."""
