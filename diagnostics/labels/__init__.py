"""Labels as people give them: finding wrong ones, fixing them, and measuring human level."""
