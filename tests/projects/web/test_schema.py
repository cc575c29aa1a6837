from projects.accounts.requests import Route
from projects.courses.api import CourseRoute
from projects.teams.routes import Children, One, VisibleRoute


def test_every_route_is_summed_up_in_words_of_its_own(client):
    """A view without a docstring inherits one that was written for the code's maintainers."""
    inherited = {None, *(it.__doc__ for it in (Route, VisibleRoute, One, Children, CourseRoute))}
    paths = client.get("/api/v1/schema/?format=json").json()["paths"]
    unexplained = [
        f"{method} {path}"
        for path, operations in paths.items()
        for method, it in operations.items()
        if it.get("description") in inherited or not it["summary"]
    ]
    assert unexplained == []
    assert paths["/api/v1/courses/"]["post"]["summary"] == "Make a course"
