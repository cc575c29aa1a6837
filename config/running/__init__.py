"""Starting, watching and stopping the three servers."""
