from django import template

from projects.jobs import turns

POLL_MS, LONGEST_POLL_MS = 700, 10_000

register = template.Library()
register.filter("place", turns.place)


@register.filter
def poll_ms(place: int | None) -> int:
    """A class that is all waiting must not take the cores from the jobs that it waits for."""
    return min(POLL_MS * (place or 1), LONGEST_POLL_MS)
