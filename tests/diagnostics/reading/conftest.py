import io
import itertools
import zipfile

import pytest

from diagnostics.reading import ReadOptions, read_file


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes under a name that says nothing, as the site stores an upload."""
    numbers = itertools.count()

    def save(content):
        path = tmp_path / str(next(numbers))
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    return lambda content, name=None, **options: read_file(
        saved(content), ReadOptions(**options), name=name
    )


@pytest.fixture
def cells():
    """A reading as {column: [values]}, with None for a gap."""

    def by_column(reading):
        frame = reading.table.frame
        rows = reading.table.rows(frame.index.to_numpy(), list(frame))
        return {name: [row[name] for row in rows] for name in frame}

    return by_column


@pytest.fixture
def zipped():
    def pack(members):
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return file.getvalue()

    return pack
