import pytest


@pytest.fixture(params=["FileSystemStorage", "InMemoryStorage"])
def storage(request, settings, tmp_path):
    """The disk, and a store that, like S3, has no files on it."""
    from django.core.files.storage import storages

    settings.MEDIA_ROOT = tmp_path
    backend = {"BACKEND": f"django.core.files.storage.{request.param}"}
    settings.STORAGES = {**settings.STORAGES, "default": backend}
    return storages["default"]
