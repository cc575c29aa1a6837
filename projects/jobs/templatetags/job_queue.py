from django import template

from projects.jobs import turns

register = template.Library()
register.filter("place", turns.place)
