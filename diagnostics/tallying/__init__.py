"""Error analysis: sample a model's errors, count them by category, and say what a fix is worth."""
