#!/usr/bin/env python
"""The same program as `mlrounds`."""

from config.command import main

if __name__ == "__main__":
    main()
