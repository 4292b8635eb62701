#!/usr/bin/env python3
"""Prints a sample's findings.json: for each variant, the findings of a profile on this machine's GPU."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path


def main(spillway: str, source: Path) -> None:
    experiment = tomllib.loads(source.with_suffix(".spillway.toml").read_text())
    findings = {}
    for variant in experiment.get("variants", [""]):
        command = [spillway, "profile", str(source), "--json", "--variant", variant]
        report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        counted = ("bank_conflicts", "divergence", "uncoalesced")
        findings[variant] = [finding for finding in report["findings"] if finding["kind"] in counted]
    print(json.dumps(findings, indent=1))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
