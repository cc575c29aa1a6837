"""Runs on data that stays with its team, who send only what scoring and a tally need."""
