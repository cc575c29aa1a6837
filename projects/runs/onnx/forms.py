import re
import uuid
from typing import Any

import msgspec
from django import forms
from django.http import HttpRequest

from diagnostics.columns import plain_number
from diagnostics.errors import Refused
from diagnostics.onnx.declaration import LARGEST_SIDE, Declaration, Signature
from projects.datasets.forms import Lines
from projects.runs.onnx.models import OnnxModel
from projects.web.forms import posted

_FOR_TABLES = ("categories", "missing_number", "missing_code")
_FOR_IMAGES = ("height", "width", "resize", "resample", "channels", "pixels")


def _own_predictions() -> forms.FileField:
    return forms.FileField(
        label="A few of your own predictions",
        required=False,
        help_text="Optional. Ours are checked against them. Send some rows' ids with a column "
        "“predicted”, or better, with each class's probability.",
    )


class UploadForm(forms.Form):
    file = forms.FileField(label="ONNX file")
    name = forms.CharField(
        label="Name of the model", required=False, max_length=200, help_text="Such as ResNet-18."
    )
    own = _own_predictions()
    key = forms.CharField(
        required=False, max_length=200, widget=forms.HiddenInput, initial=lambda: uuid.uuid4().hex
    )


class Numbers(forms.CharField):
    def clean(self, value: Any) -> list[float]:
        """As they are pasted from Python, brackets and all."""
        try:
            return list(map(float, re.findall(r"[^\s,;()\[\]]+", super().clean(value))))
        except ValueError as error:
            raise forms.ValidationError("Give numbers, such as 0.485, 0.456, 0.406.") from error


def _side(label: str, help_text: str = "") -> forms.IntegerField:
    return forms.IntegerField(
        label=label, help_text=help_text, required=False, min_value=1, max_value=LARGEST_SIDE
    )


class DeclareForm(forms.Form):
    """Each of the graph's inputs gets a field too."""

    height, width = _side("Height"), _side("Width")
    resize = _side(
        "Shorter side, before the centre is cut out",
        "Leave it blank to squeeze in the whole image.",
    )
    resample = forms.ChoiceField(
        label="Resampling",
        choices=[
            ("bilinear", "Bilinear (PyTorch)"),
            ("bicubic", "Bicubic (Pillow)"),
            ("nearest", "Nearest (load_img)"),
        ],
    )
    channels = forms.ChoiceField(
        label="Channel order",
        choices=[("rgb", "RGB"), ("bgr", "BGR (OpenCV)"), ("grey", "Grey")],
    )
    pixels = forms.ChoiceField(
        label="Pixels run from",
        choices=[("0..1", "0 to 1"), ("0..255", "0 to 255"), ("-1..1", "-1 to 1")],
    )
    mean = Numbers(label="Mean to subtract", required=False)
    std = Numbers(label="Deviation to divide by", required=False)
    missing_number = forms.FloatField(
        label="A missing number is", required=False, help_text="Blank is NaN."
    )
    missing_code = forms.FloatField(
        label="A missing code is", required=False, help_text="Blank is NaN."
    )
    categories = Lines(
        "Order of categories",
        "Only where codes 0, 1, 2 are not in sorted order. Such as size = small | medium | large",
    )
    output = forms.ChoiceField(label="Output")
    scores = forms.ChoiceField(
        label="Its numbers are",
        required=False,
        choices=[
            ("", "Work it out"),
            ("probabilities", "Probabilities"),
            ("logits", "Logits, before a softmax or sigmoid"),
        ],
    )
    classes = Lines("Classes, in the model's order", "One to a line.", rows=6)
    own = _own_predictions()

    def __init__(self, request: HttpRequest, model: OnnxModel, signature: Signature) -> None:
        declared, self._ports = model.declaration, signature.inputs
        initial = _spelt(declared)
        super().__init__(posted(request), request.FILES or None, initial=initial)
        self.of_images = declared.pixels is not None
        unused = list(_FOR_TABLES if self.of_images else _FOR_IMAGES)
        for name in unused + ["scores", "classes"] * (not model.split.target.classes):
            del self.fields[name]
        each = "channel" if self.of_images else "feature"
        self.fields["mean"].help_text = f"Optional. One number, or one for each {each}."
        output = self.fields["output"]
        assert isinstance(output, forms.ChoiceField)
        output.choices = [(it.name, f"{it.name} ({it})") for it in signature.outputs]
        for at, port in enumerate(self._ports):
            listed = declared.inputs.get(port.name, ())
            hint = "One to a line, in order. A one-hot feature is column=category."
            self.fields[f"input_{at}"] = Lines(
                f"Columns for “{port.name}” ({port})",
                hint if len(listed) > 1 else "",
                rows=min(max(len(listed), 1), 8),
            )
            self.initial[f"input_{at}"] = "\n".join(listed)

    @property
    def inputs(self) -> list[forms.BoundField]:
        return [self[f"input_{at}"] for at in range(len(self._ports))]

    def clean_categories(self) -> dict[str, list[str]]:
        lines = self.cleaned_data["categories"]
        if odd := next((line for line in lines if "=" not in line), None):
            raise forms.ValidationError(f"“{odd:.60}” needs the form column = first | second.")
        pairs = (line.split("=", 1) for line in lines)
        return {name.strip(): [it.strip() for it in listed.split("|")] for name, listed in pairs}

    def declaration(self) -> Declaration:
        typed = dict(self.cleaned_data)
        size = typed.get("height"), typed.get("width")
        typed["size"], typed["scores"] = size if all(size) else None, typed.get("scores") or None
        typed["inputs"] = {it.name: typed[f"input_{at}"] for at, it in enumerate(self._ports)}
        try:
            return msgspec.convert(typed, Declaration)
        except msgspec.ValidationError as error:
            raise Refused(f"That cannot be declared: {error}.") from error


def _spelt(declared: Declaration) -> dict[str, object]:
    height, width = declared.size or (None, None)
    categories = (f"{name} = {' | '.join(it)}" for name, it in declared.categories.items())
    return vars(declared) | {
        "height": height,
        "width": width,
        "mean": ", ".join(map(plain_number, declared.mean)),
        "std": ", ".join(map(plain_number, declared.std)),
        "classes": "\n".join(declared.classes),
        "categories": "\n".join(categories),
    }
