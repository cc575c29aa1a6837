"""Train anywhere, and have an ML Rounds site say what holds the model back."""

from mlrounds_client.connection import Refused, Unreachable
from mlrounds_client.deployed import Answer, Deployed
from mlrounds_client.images import pixels
from mlrounds_client.project import Project
from mlrounds_client.results import Diagnosis, Saved
from mlrounds_client.site import Site, sign_in
from mlrounds_client.split import Split, open_split

__all__ = [
    "Answer",
    "Deployed",
    "Diagnosis",
    "Project",
    "Refused",
    "Saved",
    "Site",
    "Split",
    "Unreachable",
    "open_split",
    "pixels",
    "sign_in",
]
