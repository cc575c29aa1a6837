"""Pretrained features on the site, and learning curves laid over each other."""
