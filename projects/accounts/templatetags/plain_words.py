"""django-allauth writes In Title Case. These make its pages read like the rest."""

from django import forms, template

register = template.Library()


@register.filter(is_safe=True)
def sentence_case(text: str) -> str:
    return text.strip().capitalize()


@register.filter
def plainly_labelled(form: forms.Form) -> forms.Form:
    for field in form:
        field.label = sentence_case(str(field.label))
        # It only repeats the label.
        field.field.widget.attrs.pop("placeholder", None)
    return form
