"""A whole site in one zip, which any later release can restore on either database."""
