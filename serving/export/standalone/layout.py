"""Where things are in an exported folder."""

PREDICTOR = "model/predictor.zip"
WEIGHTS = "model/weights"
DOCUMENT = "openapi.json"
PORT = 8000
# There is one model, so there is one version.
VERSION = 1
