from django.core.management import call_command

from projects.runs.models import Run


def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    schema = tmp_path / "schema.yml"
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", str(schema))
    assert "/api/v1/splits/{id}/runs/" in schema.read_text(encoding="utf-8")


def test_a_misspelt_field_is_refused_instead_of_ignored(team, split):
    typo = {"model": "tree", "parmas": {"max_depth": 2}}
    assert (
        "params"
        in team.owner.api.post(f"/api/v1/splits/{split.pk}/runs/", typo).json()["parmas"][0]
    )
    typo = {"target": "left", "refrence": 0.1}
    assert (
        "refrence" in team.owner.api.post(f"/api/v1/projects/{team.project.pk}/goals/", typo).json()
    )
    assert (Run.objects.count(), team.project.goals.count()) == (0, 1)
