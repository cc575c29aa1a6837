from django import forms

from projects.teams.models import Role


class ProjectForm(forms.Form):
    name = forms.CharField(label="Project name", max_length=120)
    about = forms.CharField(
        label="What is it for?",
        help_text="Optional. A sentence on who will use the predictions, and for what.",
        max_length=2_000,
        required=False,
        widget=forms.Textarea(attrs={"rows": 2}),
    )


class RoleForm(forms.Form):
    role = forms.ChoiceField(
        choices=Role.choices,
        initial=Role.MEMBER,
        help_text="Members upload, train and deploy. Reviewers read and tally errors. "
        "Owners also manage the team.",
    )


class MemberForm(RoleForm):
    email = forms.EmailField(label="Email address", max_length=254)
    field_order = ["email", "role"]
