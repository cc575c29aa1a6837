from typing import Any

from rest_framework import serializers

from diagnostics import limits
from projects.jobs.serializers import WorkedSerializer
from serving.models import Deployment, Key

ANYWAY = "Go ahead although the run breaks a limit of the goal, or does not fit present requests."


class DeploymentSerializer(serializers.ModelSerializer[Deployment]):
    predict_url = serializers.URLField(read_only=True)
    allowed_origins = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Deployment
        fields = [
            *("id", "project", "run", "number", "version", "predict_url", "stopped"),
            *("rate_limit", "allowed_origins", "created"),
        ]
        read_only_fields = fields


class ShownOnce(serializers.Serializer[Any]):
    key = serializers.SerializerMethodField(help_text="Shown this once.")

    def get_key(self, _: object) -> str:
        return str(self.context["key"])


class DeploymentWithKeySerializer(DeploymentSerializer, ShownOnce):
    class Meta(DeploymentSerializer.Meta):
        fields = [*DeploymentSerializer.Meta.fields, "key"]


class DeploymentSettings(serializers.Serializer[None]):
    rate_limit = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=1,
        max_value=limits.RATE_LIMIT,
        help_text="Requests a minute. With null, only the site's cap applies, if it has one.",
    )
    allowed_origins = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="Web pages that may call it, such as https://app.example.org, or * for all.",
    )


class NewDeployment(DeploymentSettings):
    anyway = serializers.BooleanField(default=False, help_text=ANYWAY)


class NewVersion(serializers.Serializer[None]):
    run = serializers.IntegerField()
    anyway = serializers.BooleanField(default=False, help_text=ANYWAY)


class VersionChoice(serializers.Serializer[None]):
    version = serializers.IntegerField(help_text="Its number, not its id.")


class VersionSerializer(WorkedSerializer):
    number = serializers.IntegerField(help_text="Counted from 1 within the deployment.")
    deployment = serializers.IntegerField(source="deployment_id")
    run = serializers.IntegerField(source="run_id")
    replayed = serializers.IntegerField(
        help_text="Dev rows that were answered as they were scored."
    )
    objections = serializers.ListField(child=serializers.CharField(), help_text="Those overruled.")


class KeySerializer(serializers.ModelSerializer[Key]):
    class Meta:
        model = Key
        fields = ["id", "deployment", "name", "ending", "created"]
        read_only_fields = ["deployment", "ending", "created"]


class KeyWithSecretSerializer(KeySerializer, ShownOnce):
    class Meta(KeySerializer.Meta):
        fields = [*KeySerializer.Meta.fields, "key"]
