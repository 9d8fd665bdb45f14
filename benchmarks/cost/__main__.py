"""Measures what beliefwatch costs, against its targets. Linux only; run .ci/install/peers first."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import msgspec

from benchmarks.cost import backlog, catchup, commands, facts, fleet, latency, month, page, peers
from benchmarks.cost.results import Bench, Figure
from benchmarks.cost.rig import keep_bytecode
from tests.support.fact_model import model_folder

ROWS = {
    "catch-up": catchup.speed,
    "tenfold": catchup.tenfold,
    "sweep": fleet.sweep,
    "memory": fleet.memory,
    "restart": catchup.restart,
    "latency": latency.to_nudge,
    "backlog": backlog.behind_others,
    "page": page.by_state,
    "month": month.levelling,
    "metrics": fleet.metrics,
    "commands": commands.start_up,
    "fact-model": facts.child,
    "fact-check": facts.check,
}
EXAMPLES = """examples:
  python -m benchmarks.cost
  python -m benchmarks.cost catch-up sweep
  python -m benchmarks.cost memory --scale 0.1 --json
"""


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.cost",
        description=__doc__,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(ROWS)}")
    parser.add_argument("--scale", type=float, default=1.0, help="of every size; targets need 1")
    parser.add_argument("--rounds", type=int, default=5, help="timings to take the median of")
    parser.add_argument("--no-peers", action="store_true", help="leave out what needs a peer")
    parser.add_argument("--json", action="store_true", help="print one JSON object a figure")
    args = parser.parse_args()
    names = args.rows or list(ROWS)
    if unknown := [name for name in names if name not in ROWS]:
        parser.error(f"unknown row `{unknown[0]}`; choose from {', '.join(ROWS)}")
    if args.scale <= 0 or args.rounds < 1:
        parser.error("--scale and --rounds must be above 0")
    if not args.no_peers and {"catch-up", "sweep"} & set(names) and not peers.installed():
        parser.error("the peers are missing: run .ci/install/peers, or pass --no-peers")

    missed = False
    with tempfile.TemporaryDirectory(prefix="beliefwatch-cost-") as scratch:
        keep_bytecode(scratch)
        os.environ["BELIEFWATCH_FACT_MODEL"] = str(model_folder())
        bench = Bench(Path(scratch), args.scale, args.rounds, not args.no_peers)
        for name in names:
            if not args.json:
                print(f"{name} (load average {os.getloadavg()[0]:.1f})", flush=True)
            for figure in ROWS[name](bench):
                met = figure.met if args.scale == 1 else None
                missed |= met is False
                print((_as_json if args.json else _as_text)(name, figure, met), flush=True)
    return int(missed)


def _as_json(row: str, figure: Figure, met: bool | None) -> str:
    return msgspec.json.encode({"row": row, **msgspec.structs.asdict(figure), "met": met}).decode()


def _as_text(_: str, figure: Figure, met: bool | None) -> str:
    value = f"{figure.value:,.0f}" if abs(figure.value) >= 1000 else f"{figure.value:.3g}"
    verdict = {True: f"met ({figure.target})", False: f"MISSED ({figure.target})", None: ""}[met]
    return f"  {figure.what:62}{value:>10} {figure.unit:12}{verdict}".rstrip()


if __name__ == "__main__":
    sys.exit(main())
