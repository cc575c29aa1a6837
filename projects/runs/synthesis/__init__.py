"""Synthesis on the site: pools of backgrounds, and a preview before training."""
