"""Every limit on size in one table. A refusal names the limit that it enforces."""

MB = 1_000_000
GB = 1_000 * MB

TABLE_BYTES = 500 * MB
ARCHIVE_BYTES = 2 * GB
UNPACKED_BYTES = 4 * GB
ROWS = 2_000_000
COLUMNS = 5_000
IMAGES = 50_000
IMAGE_PIXELS = 50_000_000

CLASSES = 1_000

PREDICT_ROWS = 10_000
PREDICT_BYTES = 20 * MB
