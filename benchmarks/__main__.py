"""Runs the `run()` of each topic's module. Exits with 1 if a target is missed."""

import argparse
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path


def main() -> int:
    modules = sorted(Path(__file__).parent.glob("[!_]*.py"))
    topics = [path.stem for path in modules if "\ndef run(" in path.read_text(encoding="utf-8")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(topics))
    chosen = parser.parse_args().topics or topics
    if unknown := set(chosen) - set(topics):
        parser.error(f"no topic {', '.join(unknown)}; choose from {', '.join(topics)}")

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if len(chosen) > 1:  # a process each, so that no topic warms or burdens the next
        failed = [t for t in chosen if subprocess.call([sys.executable, "-m", "benchmarks", t])]
        print(f"\nTargets were missed in: {', '.join(failed)}" if failed else "\nAll targets met")
        return int(bool(failed))
    print(f"\n{chosen[0]}", flush=True)
    met = True
    for result in import_module(f"benchmarks.{chosen[0]}").run():
        print(f"  {result}", flush=True)
        met &= result.met
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
