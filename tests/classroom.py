"""A small course: Ada and Ben in Red, Cy in Blue."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

ROSTER = """Email,Name,Student number,Section,Team
ada@example.org,Ada Byron,007,A,Red
ben@example.org,Ben Okri,012,A,Red
cy@example.org,Cy Young,130,B,Blue
"""


class Classroom:
    def __init__(self):
        from projects.courses.actions import Setup, create_course
        from projects.semester.staffing import add_staff
        from tests.conftest import Person

        self.instructor, self.assistant, self.ada, self.ben, self.cy, self.outsider = (
            Person(f"{name}@example.org")
            for name in ("instructor", "assistant", "ada", "ben", "cy", "stranger")
        )
        teacher = self.instructor.user
        teacher.is_instructor = True
        teacher.save()
        self.course = create_course(Setup("Machine Learning", "America/New_York"), by=teacher)
        add_staff(self.course, self.assistant.user.email, "assistant", by=teacher)
        self.import_roster(ROSTER)
        self.red, self.blue = self.course.projects.order_by("id")

    def url(self, page=""):
        return f"/courses/{self.course.pk}/{page}"

    def send_roster(self, content, by=None, query="", name="roster.csv", **options):
        data = content.encode() if isinstance(content, str) else content
        body = {"file": SimpleUploadedFile(name, data), **options}
        route = f"/api/v1{self.url('roster/')}{query}"
        return (by or self.instructor).api.post(route, body, format="multipart")

    def import_roster(self, content, **options):
        reply = self.send_roster(content, **options)
        assert reply.status_code == 200, reply.content
        return reply.json()

    def student(self, name):
        return self.course.enrolments.get(email=f"{name}@example.org")

    def teams(self):
        listed = self.instructor.api.get(f"/api/v1{self.url('teams/')}").json()["results"]
        return {team["name"]: [it.split("@")[0] for it in team["members"]] for team in listed}


@pytest.fixture
def classroom(db):
    return Classroom()


@pytest.fixture(scope="module")
def issuer():
    """The address of a university's OpenID Connect provider, on loopback."""
    from oidc_provider_mock import run_server_in_thread

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        with run_server_in_thread() as server:
            yield f"http://localhost:{server.server_port}"
