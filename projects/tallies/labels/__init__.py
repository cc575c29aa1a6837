"""People label rows: to find wrong labels, and to measure human level."""
