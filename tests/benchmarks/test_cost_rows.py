"""The cost benchmark still runs. At this size its figures mean nothing."""

import json
import subprocess
import sys

import pytest

from benchmarks.cost.results import Figure
from tests.support.needs import ROOT

ROWS = ["catch-up", "sweep", "metrics"]  # the others use the same rig, and start many more daemons


@pytest.mark.slow
def test_rows_give_figures_and_a_small_run_claims_no_target():
    command = [sys.executable, "-m", "benchmarks.cost", *ROWS, "--no-peers", "--json"]
    ran = subprocess.run(
        [*command, "--scale", "0.001", "--rounds", "1"],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr
    figures = [json.loads(line) for line in ran.stdout.splitlines()]
    assert {figure["row"] for figure in figures} == set(ROWS)
    assert {figure["met"] for figure in figures} == {None}


@pytest.mark.parametrize(
    ("target", "met"),
    [({"at_most": 1}, False), ({"at_least": 1}, True), ({"at_least": 3}, False), ({}, None)],
)
def test_a_figure_is_held_against_its_target(target, met):
    assert Figure("ours / theirs", 2, "x", **target).met is met
