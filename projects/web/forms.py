"""Gives every form Bootstrap's markup, so that a template only says `{{ form }}`."""

from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict


class StyledField(forms.BoundField):
    def build_widget_attrs(
        self, attrs: dict[str, Any], widget: forms.Widget | None = None
    ) -> dict[str, Any]:
        widget = widget or self.field.widget
        if isinstance(widget, forms.CheckboxInput):
            style = "form-check-input"
        elif isinstance(widget, forms.RadioSelect):
            style = "choices"
        elif isinstance(widget, forms.Select):
            style = "form-select"
        else:
            style = "form-control"
        style += " is-invalid" if self.errors else ""
        return super().build_widget_attrs(attrs, widget) | {"class": style}


class Renderer(TemplatesSetting):
    form_template_name = "web/form.html"
    field_template_name = "web/field.html"
    bound_field_class = StyledField


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data: None leaves it unbound, and an empty POST still binds it."""
    return request.POST if request.method == "POST" else None
