"""Networks trained by others on far more data, which turn an image or a text into features."""
