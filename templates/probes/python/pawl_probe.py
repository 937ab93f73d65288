"""A pytest plugin that writes each result as a line of JSON for pawl.

pytest finds it through the entry point beside it, so a command that replaces PYTHONPATH runs on without it.
"""
import json
import os
import time

import pytest


def pytest_load_initial_conftests(early_config):
    # Taking the variable keeps xdist's workers, and any pytest that a test starts, from reporting too.
    folder = os.environ.pop("PAWL_PROBE_FOLDER", None)
    if folder and os.path.isdir(folder):
        early_config.pluginmanager.register(Probe(folder, early_config))


class Probe:
    def __init__(self, folder, config):
        self.file = open(os.path.join(folder, "%020d-%d.jsonl" % (time.monotonic() * 1e9, os.getpid())), "a")
        self.dumps = json.dumps
        self.config = config
        self.reports = {}
        self.finished = True
        self.write(tool="pytest")

    def write(self, **entry):
        self.file.write(self.dumps(entry) + "\n")
        self.file.flush()

    def result(self, report, status, kind="test"):
        path, bracket, parameters = report.nodeid.partition("[")
        file, *names = path.split("::")
        if names:
            names[-1] += bracket + parameters
        else:
            file = report.nodeid
        entry = dict(status=status, kind=kind, file=os.path.join(str(self.config.rootdir), file), names=names)
        if status == "failed":
            text = report.longreprtext
            errors = [line[1:].strip() for line in text.splitlines() if line.startswith("E ")]
            crash = getattr(report.longrepr, "reprcrash", None)
            # Whole lines only, since half a secret would not be masked.
            detail = text if len(text) <= 1400 else text[-1400:].partition("\n")[2]
            entry.update(message=(crash.message if crash else (errors or [text])[-1])[:2000], detail=detail)
            if kind == "test" and report.location[1] is not None:
                entry["line"] = report.location[1] + 1
        self.write(**entry)

    def pytest_collectreport(self, report):
        if not report.passed:
            self.result(report, report.outcome, "load")

    def pytest_runtest_logreport(self, report):
        # Set-up, call, subtests and teardown each report. A rerun starts the test afresh.
        reports = self.reports.setdefault(report.nodeid, [])
        reports.append(report)
        if report.outcome == "rerun":
            del self.reports[report.nodeid]
        elif report.when not in ("setup", "call"):
            del self.reports[report.nodeid]
            failed = [one for one in reports if one.failed]
            calls = [one for one in reports if one.when == "call"]
            if failed:
                self.result(failed[0], "failed")
            elif calls or reports[0].skipped:
                self.result(report, "passed" if calls and calls[-1].passed else "skipped")

    def pytest_keyboard_interrupt(self, excinfo):
        self.finished = not excinfo.errisinstance(pytest.exit.Exception)

    def pytest_internalerror(self):
        self.finished = False

    def pytest_unconfigure(self):
        self.write(finished=self.finished)
        self.file.close()
