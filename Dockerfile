# One image for every service. BASE is any Debian-like image with python3 (3.11 or later) and venv.
ARG BASE=python:3.13-slim
FROM ${BASE}

ENV PATH=/opt/mlrounds/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    PYTHONSAFEPATH=1 \
    MLROUNDS_DATA_DIR=/data \
    NUMBA_CACHE_DIR=/var/cache/mlrounds

RUN useradd --uid 10001 --create-home mlrounds \
    && install -d -o mlrounds -g mlrounds "$MLROUNDS_DATA_DIR" "$NUMBA_CACHE_DIR" \
    && python3 -m venv /opt/uv \
    && /opt/uv/bin/pip install --quiet --no-cache-dir 'uv>=0.14,<0.15'

ARG UV_PROJECT_ENVIRONMENT=/opt/mlrounds
ARG SYNC="/opt/uv/bin/uv sync --frozen --no-dev --no-cache --no-editable --compile-bytecode"
WORKDIR /src
# The dependencies get a layer of their own, so that a change to the code does not fetch them again.
COPY pyproject.toml uv.lock ./
RUN $SYNC --no-install-project
COPY . .
RUN $SYNC

USER mlrounds
WORKDIR /home/mlrounds
RUN python -c "from diagnostics.predictor import warm_up; warm_up()"

EXPOSE 8000 8001
HEALTHCHECK --interval=10s --timeout=5s --start-period=90s \
    CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["mlrounds", "up", "--host", "0.0.0.0"]
