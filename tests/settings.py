import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="mlrounds-tests-")
_owner = os.getpid()
atexit.register(lambda: os.getpid() == _owner and shutil.rmtree(_folder, ignore_errors=True))

# Tests never touch a real site, whatever the shell points at.
for _name in [name for name in os.environ if name.startswith("MLROUNDS_")]:
    del os.environ[_name]
os.environ.update(MLROUNDS_DATA_DIR=_folder, DATABASE_URL="", REDIS_URL="")

from config.settings.site import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
ACCOUNT_RATE_LIMITS = False
WHITENOISE_AUTOREFRESH = True
JOBS_INLINE = True
