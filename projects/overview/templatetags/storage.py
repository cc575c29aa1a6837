from django import template

from projects.teams.quota import in_words

register = template.Library()
register.filter(in_words)
