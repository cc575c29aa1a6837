# Sourced by every step. Each step also runs alone, such as `.ci/image`.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Outside the checkout, and the same for each step, so that a later one finds what an earlier built.
WORK="${TMPDIR:-/tmp}/mlrounds-ci-$(pwd | cksum | cut -d' ' -f1)"
mkdir -p "$WORK"
# Outside checks of the whole product, which not every checkout has beside it.
SHARED="$(dirname "$PWD")/shared"
unset DATABASE_URL REDIS_URL
# The steps start Python hundreds of times, and each would compile the source again.
unset PYTHONDONTWRITEBYTECODE

has_checks() {
    [ -d "$SHARED/checks" ] || { echo "No outside checks beside this checkout: skipped."; return 1; }
}

free_port() {
    python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# A new Postgres and Redis for this step alone, whatever state the machine's own are in.
start_databases() {
    POSTGRES_BIN=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
    DATABASES=$(mktemp -d)
    chown postgres "$DATABASES"
    trap stop_databases EXIT
    local postgres_port redis_port
    postgres_port=$(free_port)
    PGPASSWORD=$(python3 -c 'import secrets; print(secrets.token_urlsafe())')
    echo "$PGPASSWORD" > "$DATABASES/password"
    as_postgres initdb --pgdata data --username mlrounds --pwfile password \
        --auth scram-sha-256 --encoding UTF8 --no-locale --no-sync
    as_postgres pg_ctl start --pgdata data --log log \
        --options "-h 127.0.0.1 -p $postgres_port -k $DATABASES"
    export PGPASSWORD
    "$POSTGRES_BIN/createdb" --host 127.0.0.1 --port "$postgres_port" --username mlrounds mlrounds

    redis_port=$(free_port)
    redis-server --bind 127.0.0.1 --port "$redis_port" --save "" --dir "$DATABASES" > /dev/null &
    REDIS_PID=$!
    timeout 20 sh -c "until redis-cli -p $redis_port ping > /dev/null 2>&1; do sleep 0.1; done"
    export DATABASE_URL="postgres://mlrounds@127.0.0.1:$postgres_port/mlrounds"
    export REDIS_URL="redis://127.0.0.1:$redis_port/0"
}

stop_databases() {
    [ -z "${REDIS_PID:-}" ] || kill "$REDIS_PID"
    as_postgres pg_ctl stop --pgdata data --mode immediate
    rm -rf "$DATABASES"
}

as_postgres() {
    (cd "$DATABASES" && runuser -u postgres -- "$POSTGRES_BIN/$1" "${@:2}" > /dev/null)
}

# These settings let buildah work with no container engine and no overlay file system.
buildah() {
    BUILDAH_ISOLATION=chroot command buildah --storage-driver vfs \
        --root "$WORK/images" --runroot "$WORK/running" "$@"
}

# The image `base`, made from Debian's packages, which needs no image registry.
make_base() {
    if buildah inspect --type image base > /dev/null 2>&1; then return; fi
    local container root
    container=$(buildah from scratch)
    root=$(buildah mount "$container")
    debootstrap --variant=minbase --include=python3,python3-venv,ca-certificates trixie "$root" > /dev/null
    rm -rf "$root"/var/cache/apt "$root"/var/lib/apt/lists
    # Behind a proxy that signs its own certificates, the base must trust what this machine does.
    if [ -n "${SSL_CERT_FILE:-}" ]; then
        cp "$SSL_CERT_FILE" "$root/etc/ssl/machine.crt"
        buildah config --env SSL_CERT_FILE=/etc/ssl/machine.crt --env PIP_CERT=/etc/ssl/machine.crt "$container"
    fi
    buildah config --env PATH=/usr/local/bin:/usr/sbin:/usr/bin "$container"
    buildah commit --quiet --rm "$container" base
}
