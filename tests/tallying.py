"""Shorthand for tests of tallies."""

from tests.scenes import post


def start(person, run, size=100, categories=("blurry", "dark")):
    from projects.tallies.models import Tally

    made = post(person, f"runs/{run.pk}/tallies/", {"size": size, "categories": categories})
    return Tally.objects.get(pk=made["id"])


def mark(person, tally, number, *names, **more):
    item = tally.items.get(number=number)
    route = f"/api/v1/tallies/{tally.pk}/marks/{item.pk}/"
    return person.api.put(route, {"categories": names, **more})


def answer(person, tally):
    """The API's answer, with its categories by name."""
    body = person.api.get(f"/api/v1/tallies/{tally.pk}/").json()
    return body | {"categories": {line["name"]: line for line in body["categories"]}}


def page(person, path):
    reply = person.pages.get(path, follow=True)
    assert reply.status_code == 200, reply.content
    return " ".join(reply.content.decode().split())
