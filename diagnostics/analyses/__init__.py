"""Questions about one run that take more fits or predictions. `plans` and `results` are light."""
