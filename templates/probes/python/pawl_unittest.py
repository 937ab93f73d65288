"""Reports each test that unittest's text runner runs."""
import os
import re
import sys

from pawl_channel import begin, tail

STATUSES = dict(
    errors="failed", failures="failed", unexpectedSuccesses="failed", skipped="skipped", expectedFailures="skipped"
)


def file_of(module):
    loaded = getattr(sys.modules.get(module), "__file__", None)
    paths = (os.path.join(folder, *module.split(".")) + ".py" for folder in sys.path)
    path = loaded or next(filter(os.path.isfile, paths), None)
    return path and os.path.abspath(path)


def identify(test):
    kind = type(test)
    if kind.__module__ == "unittest.loader":  # Stands for a module that was skipped or did not import.
        file = file_of(test._testMethodName)
        if file and not file.endswith("__init__.py"):
            return dict(kind="load", file=file, names=[])
        return dict(kind="finding", blocking=True, names=[test._testMethodName])
    if kind.__name__ == "_ErrorHolder":  # Its id is such as "setUpClass (module.Class)".
        step, _, owner = test.id().rstrip(")").partition(" (")
        file = file_of(owner if "Module" in step else owner.rpartition(".")[0])
        return dict(kind="finding", blocking=True, file=file, names=[step])
    if not test.id().startswith(kind.__module__ + "."):  # A doctest, for one.
        return dict(names=[test.id()])
    return dict(file=file_of(kind.__module__), names=test.id()[len(kind.__module__) + 1 :].split(".", 1))


def explain(text, file):
    text = re.sub(r'^  File ".*/unittest/\w+\.py".*\n(    .*\n)*', "", text, flags=re.M)
    errors = re.findall(r"^(?:  .*\n)+(\S.*)", text.partition("\n\n- ")[0], re.M)
    lines = re.findall(r'File "%s", line (\d+)' % re.escape(file or ""), text)
    return dict(message=(errors or [text])[-1][:2000], detail=tail(text), line=int(lines[-1]) if lines else None)


class Listener:
    """Reads the result's own lists, which every subclass keeps."""

    def __init__(self, result, write):
        self.result, self.write = result, write
        self.read = dict.fromkeys(STATUSES, 0)
        stop = result.stopTest
        result.stopTest = lambda test: (self.report(test), stop(test))[1]

    def report(self, ended=None):
        outcomes = {}
        for name, status in STATUSES.items():
            items = getattr(self.result, name)
            for item in items[self.read[name] :]:
                test, text = item if isinstance(item, tuple) else (item, "It passed, and was expected to fail.")
                whole = getattr(test, "test_case", test)
                if whole is test or status == "failed":
                    outcomes.setdefault(whole.id(), (whole, status, text if whole is test else "%s\n%s" % (test, text)))
            self.read[name] = len(items)
        if ended:
            outcomes.setdefault(ended.id(), (ended, "passed", ""))
        for test, status, text in outcomes.values():
            entry = identify(test)
            if status == "failed":
                self.write(status=status, **entry, **explain(text, entry.get("file")))
            elif entry.get("kind") != "finding":
                self.write(status=status, **entry)


def probe(unittest):
    create, run = unittest.TestProgram.createTests, unittest.TextTestRunner.run
    write, running = None, False

    def start():
        nonlocal write
        write = write or begin("unittest")

    def create_tests(self, *args, **options):
        # Another runner, such as xmlrunner, may never come to the text runner's `run`.
        if self.testRunner in (None, unittest.TextTestRunner):
            start()
        return create(self, *args, **options)

    def run_tests(self, suite):
        nonlocal running
        start()
        if running or not write:
            return run(self, suite)
        result = self._makeResult()
        listener = Listener(result, write)
        self._makeResult, running = lambda: result, True
        write(finished=False)
        try:
            run(self, suite)
        finally:
            running = False
            del self._makeResult
        listener.report()
        write(finished=True)
        return result

    unittest.TestProgram.createTests, unittest.TextTestRunner.run = create_tests, run_tests
