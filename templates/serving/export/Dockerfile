# BASE is any Debian-like image with venv and python3. The pins were made on Python {{ python }}.
ARG BASE=python:{{ python }}-slim
FROM ${BASE}

ENV PATH=/opt/venv/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    NUMBA_CACHE_DIR=/var/cache/ml-api \
    OMP_NUM_THREADS=1 \
    OPENBLAS_NUM_THREADS=1 \
    MALLOC_ARENA_MAX=1

WORKDIR /app
COPY requirements.txt ./
RUN useradd --uid 10001 --create-home api \
    && install -d -o api -g api "$NUMBA_CACHE_DIR" \
    && python3 -m venv /opt/venv \
    && pip install --quiet --no-cache-dir --only-binary :all: -r requirements.txt
COPY --chown=10001 . .

USER 10001
# Compiles the model's loops into the image, and fails the build if the model cannot be loaded.
RUN python -m {{ program }} --check

EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ.get('PORT') or 8000)); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
CMD ["python", "-m", "{{ program }}", "--host", "0.0.0.0"]
