"""`python -m benchmarks [NAME ...]` runs the named benchmarks, or all of them."""

import pkgutil
import subprocess
import sys
from importlib import import_module

import benchmarks
from benchmarks.harness import Skipped


def run(name: str) -> None:
    try:
        import_module(f"benchmarks.{name}").main()
    except Skipped as why:
        print(f"{name} is skipped: {why}")


if __name__ == "__main__":
    found = {
        module.name for module in pkgutil.iter_modules(benchmarks.__path__) if not module.ispkg
    }
    known = sorted(found - {"__main__", "harness"})
    names = sys.argv[1:] or known
    if unknown := set(names) - set(known):
        sys.exit(f"No benchmark is called {', '.join(unknown)}. Choose from {', '.join(known)}.")
    if len(names) == 1:
        run(names[0])
    else:
        # A process each, so that none inherits another's imports, threads or memory.
        runs = [subprocess.run([sys.executable, "-m", "benchmarks", name]) for name in names]
        sys.exit(any(done.returncode for done in runs))
