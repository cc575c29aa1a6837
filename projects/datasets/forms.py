"""Forms for sending files and for saying how they are read."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, get_args

from django import forms
from django.http import QueryDict

from diagnostics import limits
from diagnostics.columns import Column, ColumnType
from diagnostics.reading import ColumnOptions, ReadOptions
from diagnostics.reading.delimited import ENCODINGS
from projects.datasets.actions import Sent
from projects.datasets.models import Dataset, Upload

PARTS = [("", "Let the split decide"), ("train", "Train"), ("dev", "Dev"), ("test", "Test")]
DECIMALS = {".": "a point: 1,234.5", ",": "a comma: 1.234,5"}
DATE_ORDERS = {"day-first": "day first: 31/12/2026", "month-first": "month first: 12/31/2026"}
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
QUOTES = {'"': "double quotes", "'": "single quotes", "": "none: quotes are ordinary text"}


class Decision(forms.TypedChoiceField):
    """A choice that is automatic until it is made. Posted by place, since some are blank."""

    def __init__(self, label: str, names: dict[str, str], chosen: str | None, found: str | None):
        if chosen is not None and chosen not in names:
            names = names | {chosen: chosen}
        values = list(names)
        automatic = "Automatic"
        if found is not None and chosen is None:
            automatic += f" ({names.get(found, found)})"
        super().__init__(
            label=label,
            choices=[("", automatic), *enumerate(names.values())],
            initial=None if chosen is None else values.index(chosen),
            coerce=lambda place: values[int(place)],
            empty_value=None,
            required=False,
        )


class Lines(forms.CharField):
    """Values one to a line, since they may hold commas."""

    def __init__(
        self, label: str, help_text: str, initial: Iterable[str] | None = None, rows: int = 2
    ) -> None:
        super().__init__(
            label=label,
            help_text=help_text,
            initial="\n".join(initial or ()),
            required=False,
            widget=forms.Textarea(attrs={"rows": rows, "spellcheck": "false"}),
        )

    def clean(self, value: Any) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, super().clean(value).splitlines())))


def _source_field(label: str) -> forms.CharField:
    help_text = "Optional, such as “web photos”. Dev and test can then come from one source."
    return forms.CharField(label=label, help_text=help_text, max_length=100, required=False)


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Drop a file here, or choose one",
        help_text="A table with one row per example (CSV, Excel, Parquet, JSON), up to "
        f"{limits.TABLE_BYTES // limits.MB} MB, or a zip with a folder of images per class.",
        widget=forms.FileInput(attrs={"data-submit-on-change": True}),
    )

    def sent(self) -> list[Sent]:
        return [Sent(self.cleaned_data["file"])]


class PartsForm(forms.Form):
    train = forms.FileField(label="Train file")
    dev = forms.FileField(label="Dev file (optional)", required=False)
    test = forms.FileField(label="Test file")

    def sent(self) -> list[Sent]:
        return [Sent(file, part=part) for part, file in self.cleaned_data.items() if file]


class AddUploadForm(forms.Form):
    file = forms.FileField(help_text="With the same columns as the rows that are here.")
    part = forms.ChoiceField(label="Its rows are for", choices=PARTS, required=False)
    source = _source_field("Where its rows come from")
    earlier_source = _source_field("Where the rows already here came from")


class ReadingForm(forms.Form):
    """Every decision about one file."""

    def __init__(self, data: QueryDict | None, upload: Upload) -> None:
        super().__init__(data, initial={"source": upload.source, "part": upload.part})
        self.upload, own, reading = upload, upload.options, upload.reading
        found = reading.decided if reading else ReadOptions()
        kind = reading.format if reading else "text"
        menus = {
            "member": ("File in the archive", _named(reading.members if reading else ())),
            "sheet": ("Sheet", _named(reading.sheets if reading else ())),
            "encoding": ("Encoding", _named(ENCODINGS if kind == "text" else ())),
            "separator": ("Cells are separated by", SEPARATORS if kind == "text" else {}),
            "quote": ("Quotation marks", QUOTES if kind == "text" else {}),
            "decimal": ("Decimal mark", DECIMALS),
            "date_order": ("Dates", DATE_ORDERS),
        }
        for name, (label, names) in menus.items():
            if names or getattr(own, name):
                self.fields[name] = Decision(label, names, getattr(own, name), getattr(found, name))
        lines = {
            "header_line": "Line with the column names (0 for none)",
            "first_row": "First line of data",
            "last_row": "Last line of data",
        }
        for name, label in lines.items() if kind in ("text", "workbook") else ():
            shown = (
                "Automatic"
                if getattr(found, name) is None
                else f"Automatic ({getattr(found, name)})"
            )
            self.fields[name] = forms.IntegerField(
                label=label,
                initial=getattr(own, name),
                min_value=0,
                required=False,
                widget=forms.NumberInput(attrs={"placeholder": shown}),
            )
        if own.names or (found.header_line == 0 and upload == upload.dataset.uploads.first()):
            self.fields["names"] = Lines("Column names", "One to a line, in order.", own.names)
        self.fields["missing"] = Lines("Also read as missing", "One to a line.", own.missing)
        self.fields["part"] = forms.ChoiceField(
            label="Its rows are for", choices=PARTS, required=False
        )
        self.fields["source"] = _source_field("Where its rows come from")

    def changed_upload(self) -> Upload:
        sent = dict(self.cleaned_data)
        self.upload.source, self.upload.part = sent.pop("source"), sent.pop("part")
        self.upload.options = replace(self.upload.options, **sent)
        return self.upload


class ColumnForm(forms.Form):
    """Every decision about one column. They hold for all of the dataset's files."""

    def __init__(self, data: QueryDict | None, dataset: Dataset, column: Column) -> None:
        super().__init__(data)
        upload = dataset.uploads.all()[0]
        self.own = own = upload.options.column(column.name)
        found = (upload.reading.decided if upload.reading else ReadOptions()).column(column.name)
        types = _named(it for it in get_args(ColumnType) if it != "image")
        types["id"] = "id: models leave it out"
        self.fields["type"] = Decision("Type", types, own.type, column.type)
        self.fields["decimal"] = Decision("Decimal mark", DECIMALS, own.decimal, found.decimal)
        self.fields["date_order"] = Decision("Dates", DATE_ORDERS, own.date_order, found.date_order)
        self.fields["missing"] = Lines("Also read as missing", "One to a line.", own.missing)
        self.fields["not_missing"] = Lines(
            "Keep as real values", "Usual marks for a gap, such as NA or ?.", own.not_missing
        )
        self.fields["merges"] = Lines(
            "Rename or merge values",
            "One to a line, such as: Yes. -> yes",
            (f"{old} -> {new}" for old, new in own.merges or ()),
        )

    def clean_merges(self) -> tuple[tuple[str, str], ...] | None:
        pairs = [line.partition(" -> ") for line in self.cleaned_data["merges"]]
        if not all(arrow for _, arrow, _ in pairs):
            raise forms.ValidationError("Write each line as: old value -> new value")
        # An empty list would also decline the offer to merge, which nobody asked for here.
        if not pairs and self.own.merges is None:
            return None
        return tuple((old.strip(), new.strip()) for old, _, new in pairs)

    def options(self) -> ColumnOptions:
        return ColumnOptions(self.own.name, **self.cleaned_data)


class QuestionsForm(forms.Form):
    def __init__(self, data: QueryDict | None, dataset: Dataset) -> None:
        super().__init__(data)
        for place, question in enumerate(dataset.questions):
            self.fields[str(place)] = forms.TypedChoiceField(
                label=question.text,
                choices=[(at, answer.text) for at, answer in enumerate(question.answers)],
                coerce=int,
                empty_value=None,
                required=False,
                widget=forms.RadioSelect,
            )

    def answers(self) -> dict[int, int]:
        return {int(at): chosen for at, chosen in self.cleaned_data.items() if chosen is not None}


def _named(values: Iterable[str]) -> dict[str, str]:
    return {value: value for value in values}
