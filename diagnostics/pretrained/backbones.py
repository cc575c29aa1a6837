"""Which pretrained networks there are, and where their weights are found."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from diagnostics.errors import Refused

# The type of column that each design reads, and the files that it runs.
_DESIGNS = {
    "resnet": ("image", {"model.safetensors"}),
    "sentences": ("text", {"onnx/model.onnx", "tokenizer.json"}),
}
_WIDEST = 8_192


@dataclass(frozen=True)
class Backbone:
    """Stored in each predictor, which so keeps these very weights whatever the default becomes."""

    title: str
    # The repository on Hugging Face, and one commit of it.
    name: str
    revision: str
    # How the files are run. Other preprocessing would be a new design, never a change to one.
    design: Literal["resnet", "sentences"]
    width: int
    # The SHA-256 of each file, by its path in the repository.
    files: dict[str, str]
    size_bytes: int

    @property
    def key(self) -> str:
        """Equal for two backbones that give equal embeddings."""
        return hashlib.sha256(repr((self.design, sorted(self.files.items()))).encode()).hexdigest()

    def can_read(self, kind: str | None) -> bool:
        return _DESIGNS[self.design] == (kind, set(self.files)) and 0 < self.width <= _WIDEST


# By the type of column that each reads.
BACKBONES = {
    "image": Backbone(
        "ResNet-18",
        "timm/resnet18.a1_in1k",
        "491b427b45c94c7fb0e78b5474cc919aff584bbf",
        "resnet",
        512,
        {"model.safetensors": "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612"},
        46_807_446,
    ),
    "text": Backbone(
        "MiniLM",
        "Xenova/all-MiniLM-L6-v2",
        "751bff37182d3f1213fa05d7196b954e230abad9",
        "sentences",
        384,
        {
            "onnx/model.onnx": "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
            "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        },
        91_099_267,
    ),
}


def data_folder() -> Path:
    folder = Path(os.environ.get("MLROUNDS_DATA_DIR") or "~/.mlrounds").expanduser().resolve()
    # `diagnose` may be the first to make it, and a site would later keep its secrets there.
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def models_folder() -> Path:
    chosen = os.environ.get("MLROUNDS_MODELS_DIR")
    return Path(chosen).expanduser().resolve() if chosen else data_folder() / "models"


def read_weights(backbone: Backbone) -> dict[str, bytes]:
    """Each file's contents, from the models folder. What is not there yet is downloaded to it."""
    folder, found = models_folder() / backbone.name, {}
    for name, digest in backbone.files.items():
        if not (folder / name).is_file():
            _download(backbone, name, folder)
        found[name] = (folder / name).read_bytes()
        if hashlib.sha256(found[name]).hexdigest() != digest:
            raise Refused(
                f"{folder / name} is damaged, or is another version: its SHA-256 should be "
                f"{digest}. Replace it with {_address(backbone, name)}.",
                field="features",
            )
    return found


def _download(backbone: Backbone, name: str, folder: Path) -> None:
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(backbone.name, name, revision=backbone.revision, local_dir=folder)
    except Exception as error:
        # The hub's client raises its own errors, its HTTP library's and the file system's.
        wanted = ", and ".join(
            f"{_address(backbone, file)} as {folder / file}" for file in backbone.files
        )
        raise Refused(
            f"The weights of {backbone.title} are not in {folder}, and could not be downloaded "
            f"({type(error).__name__}). On a machine with network access, fetch them and save "
            f"{wanted}. MLROUNDS_MODELS_DIR chooses another folder than {models_folder()}.",
            field="features",
        ) from error


def _address(backbone: Backbone, name: str) -> str:
    return f"https://huggingface.co/{backbone.name}/resolve/{backbone.revision}/{name}"
