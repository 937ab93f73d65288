"""A pytest plugin that writes each result as a line of JSON for pawl.

pytest finds it through the entry point beside it, so a command that replaces PYTHONPATH runs on without it.
"""
import os

import pytest
from pawl_channel import begin, tail


def pytest_load_initial_conftests(early_config):
    write = begin("pytest")
    if write:
        early_config.pluginmanager.register(Probe(write, early_config))


class Probe:
    def __init__(self, write, config):
        self.write = write
        self.config = config
        self.reports = {}
        self.finished = True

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
            entry.update(message=(crash.message if crash else (errors or [text])[-1])[:2000], detail=tail(text))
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
