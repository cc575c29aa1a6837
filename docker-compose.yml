# Needs MLROUNDS_SECRET_KEY and POSTGRES_PASSWORD in .env: see docs/docker.md.

x-app: &app
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://mlrounds@postgres:5432/mlrounds
    # Kept out of the URL, where some characters would need escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:?is not set. See docs/docker.md}
    REDIS_URL: redis://redis:6379/0
    MLROUNDS_SECRET_KEY: ${MLROUNDS_SECRET_KEY:?is not set. See docs/docker.md}
    MLROUNDS_SITE_URL: ${MLROUNDS_SITE_URL:-http://localhost:8000}
    MLROUNDS_PREDICT_URL: ${MLROUNDS_PREDICT_URL:-http://localhost:8001}
  # Any other setting in .env reaches the application as it is.
  env_file: .env
  volumes:
    - files:/data
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 5
  start_period: 60s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: mlrounds
      POSTGRES_DB: mlrounds
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?is not set. See docs/docker.md}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      <<: *health
      # Over TCP, since the server that sets up a new database listens on a socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, mlrounds]
      interval: 3s

  redis:
    image: redis:7
    restart: unless-stopped
    # Jobs live in the database and Redis only wakes the workers, so it keeps nothing.
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, ping]
      interval: 3s

  migrate:
    <<: *app
    command: [mlrounds, migrate, --no-input]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy
    healthcheck:
      disable: true

  site:
    <<: *app
    command: [mlrounds, serve, site, --host, 0.0.0.0, --port, "8000", --workers, "${SITE_WORKERS:-2}"]
    ports:
      - ${LISTEN_ON:-127.0.0.1}:${SITE_PORT:-8000}:8000
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]

  predict:
    <<: *app
    command: [mlrounds, serve, predict, --host, 0.0.0.0, --port, "8001", --workers, "${PREDICT_WORKERS:-2}"]
    ports:
      # A range, such as 8001-8003, gives each replica a port.
      - ${LISTEN_ON:-127.0.0.1}:${PREDICT_PORTS:-8001}:8001
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8001/healthz')"]

  worker:
    <<: *app
    command: [mlrounds, serve, worker, --workers, "${JOBS_AT_ONCE:-2}"]
    # An eighth of the usual weight, so that pages come first when cores are short.
    cpu_shares: 128
    healthcheck:
      <<: *health
      test: [CMD, mlrounds, workerhealth]
      interval: 60s
      timeout: 30s

volumes:
  database:
  files:
