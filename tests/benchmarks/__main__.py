"""Run every benchmark, or those named, each in a process of its own: ``python -m tests.benchmarks [topic ...]``."""

import subprocess
import sys
from pathlib import Path

ONLY_BY_NAME = {"thesis", "weak_labels"}  # They take long, and the first redraws the manual's images.
TOPICS = sorted({path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")} - ONLY_BY_NAME)

failed = []
for topic in sys.argv[1:] or TOPICS:
    print(f"\n== {topic}", flush=True)
    if subprocess.run([sys.executable, "-m", f"tests.benchmarks.bench_{topic}"], check=False).returncode:
        failed.append(topic)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
