"""``python -m benchmarks [NAME ...]``: time tellapart beside its peers, as Markdown tables."""

import importlib
import sys
from pathlib import Path

available = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))
if unknown := set(sys.argv[1:]) - set(available):
    sys.exit(f"No benchmark {', '.join(unknown)}: choose from {', '.join(available)}.")
missed = 0
for name in sys.argv[1:] or available:
    print(f"\n### {name}\n\n| Work | tellapart | Beside | Its figure | Ratio | Target |")
    print("|---|---|---|---|---|---|")
    for row in importlib.import_module(f"benchmarks.bench_{name}").run():
        print(row.markdown(), flush=True)
        missed += not row.met
print(f"\nTargets missed: {missed}")
