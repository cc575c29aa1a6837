from django import forms
from django.contrib.auth.password_validation import validate_password

from projects.accounts.models import User


class NameForm(forms.ModelForm[User]):
    class Meta:
        model = User
        fields = ["name"]
        help_texts = {"name": "Shown to your teammates in place of your address."}


class SignUpForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=100, required=False)
    password = forms.CharField(
        label="Choose a password",
        help_text="At least 8 characters.",
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
    )
