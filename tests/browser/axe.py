"""axe-core, Deque's accessibility checker. npm fetches it once, into .tools/."""

import base64
import hashlib
import shutil
import subprocess
import tarfile
from functools import cache
from pathlib import Path

from tests.conftest import needs

VERSION = "4.14.1"
SHA512 = "FHfa+lmNjQZfJz1q8wKqIDwC6DExcHt/pkjNQb09a3NPjCKg2rhu5qb2S4r76ASyFNNtuFooJpZe37OgudVGtQ=="
PACKAGE = Path(__file__).parents[2] / ".tools" / f"axe-core-{VERSION}.tgz"

RUN = """async (only) => {
  const options = {resultTypes: ["violations"], preload: false, ...(only && {runOnly: only})};
  const {violations} = await axe.run(options);
  return violations.flatMap(({id, nodes}) => nodes
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .map(({html, any}) => `${id}: ${html.slice(0, 140)} ${any[0]?.message ?? ""}`));
}"""


@cache
def axe_source():
    if not PACKAGE.exists() and shutil.which("npm"):
        PACKAGE.parent.mkdir(exist_ok=True)
        fetch = ["npm", "pack", "--silent", "--fetch-retries=0", f"axe-core@{VERSION}"]
        subprocess.run(fetch, cwd=PACKAGE.parent, check=False)
    needs(PACKAGE.exists(), f"axe-core {VERSION}, which npm fetches,")
    assert base64.b64encode(hashlib.sha512(PACKAGE.read_bytes()).digest()).decode() == SHA512
    with tarfile.open(PACKAGE) as package:
        return package.extractfile("package/axe.min.js").read().decode()


def violations(page, only=None):
    """The serious and critical ones, under every rule or `only` those named."""
    return page.evaluate(RUN, only)
