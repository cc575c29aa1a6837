from django import forms


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Drop a table here, or choose a file",
        help_text="One row per example, with the answer to predict in one column.",
        widget=forms.FileInput(attrs={"data-submit-on-change": True}),
    )
