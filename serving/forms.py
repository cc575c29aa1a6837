from django import forms

from diagnostics import limits
from projects.runs.models import Run
from serving.models import Deployment


class KeyForm(forms.Form):
    name = forms.CharField(
        max_length=60, label="Name of a new key", help_text="Who or what will use it."
    )


class SettingsForm(forms.Form):
    rate_limit = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=limits.RATE_LIMIT,
        label="Requests a minute",
        help_text="For all keys together. Leave it empty to set no limit of your own.",
    )
    allowed_origins = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "http://localhost:5173"}),
        help_text="Web pages whose JavaScript may call it, one a line, or * for every page. "
        "Programs outside a browser need no entry.",
    )

    def clean_allowed_origins(self) -> list[str]:
        return str(self.cleaned_data["allowed_origins"]).replace(",", " ").split()


class RunChoice(forms.ModelChoiceField[Run]):
    def label_from_instance(self, run: Run) -> str:
        return f"{run}: {run.model_title}"


class PromotionForm(forms.Form):
    run = RunChoice(None, empty_label=None)
    anyway = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def offer(self, deployment: Deployment) -> "PromotionForm":
        field = self.fields["run"]
        assert isinstance(field, RunChoice)
        field.queryset = deployment.project.runs.exclude(predictor="").exclude(pk=deployment.run_id)
        return self
