"""Runs the `run()` of each topic's module. Exits with 1 if a target is missed."""

import argparse
import os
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
    missed = 0
    for topic in chosen:
        print(f"\n{topic}", flush=True)
        for result in import_module(f"benchmarks.{topic}").run():
            print(f"  {result}", flush=True)
            missed += not result.met
    print(f"\nTargets missed: {missed}")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
