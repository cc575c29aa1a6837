from rest_framework import serializers

from projects.jobs.models import Status, Worked


class WorkedSerializer(serializers.Serializer[Worked]):
    """The fields that everything made in the background answers with."""

    id = serializers.IntegerField()
    project = serializers.IntegerField(source="project_id")
    number = serializers.IntegerField(help_text="Counted from 1 within the project.")
    created = serializers.DateTimeField()
    status = serializers.ChoiceField(Status.choices)
    error = serializers.CharField(help_text="Why it failed. Empty otherwise.")
    job = serializers.IntegerField(
        source="job_id", allow_null=True, help_text="To cancel or retry."
    )
