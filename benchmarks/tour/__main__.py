"""`python -m benchmarks.tour furnish SIZE` or `visit [WORD ...]`, in MLROUNDS_DATA_DIR."""

import json
import os
import sys

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "benchmarks.tour.settings"
django.setup()

if sys.argv[1] == "furnish":
    from benchmarks.tour.furnishing import furnish
    from benchmarks.tour.sizes import SIZES

    furnish(SIZES[sys.argv[2]])
else:
    from benchmarks.tour.visiting import visit_all

    print(json.dumps(visit_all(sys.argv[2:])))
