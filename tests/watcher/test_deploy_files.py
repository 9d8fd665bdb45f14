"""The alert rules, their cases and the docs stay in step."""

import re

import yaml

from tests.support.needs import ROOT

FOLDER = ROOT / "deploy/prometheus"
GROUPS = yaml.safe_load((FOLDER / "rules.yml").read_text())["groups"]
RULES = {rule["alert"]: rule for group in GROUPS for rule in group["rules"]}


def test_each_alert_has_a_case_in_which_it_fires():
    cases = (FOLDER / "rules.test.yml").read_text()
    assert set(re.findall(r'alertname="(\w+)"', cases)) == RULES.keys()


def test_the_runbook_has_one_entry_for_each_alert_with_its_severity_and_wait():
    runbook = (ROOT / "docs/runbook.md").read_text()
    entries = re.findall(r"^## (\w+)\n\n\*(\w+), after (\w+)\.\*", runbook, re.MULTILINE)
    assert entries == [(name, r["labels"]["severity"], r["for"]) for name, r in RULES.items()]
    for name, rule in RULES.items():
        assert rule["annotations"]["runbook"] == f"docs/runbook.md#{name.lower()}"


def test_the_scrape_snippet_names_the_jobs_that_the_rules_expect():
    snippet = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/runbook.md").read_text(), re.DOTALL)
    jobs = {job["job_name"] for job in yaml.safe_load(snippet[1])["scrape_configs"]}
    assert jobs == set(re.findall(r'job="([\w-]+)"', (FOLDER / "rules.yml").read_text()))
