"""Python loads this file as it starts. It probes unittest, and points editable installs at the workspace."""
import os
import sys


class AfterUnittest:
    def find_spec(self, name, path=None, target=None):
        if name != "unittest":
            return None
        from importlib.machinery import PathFinder

        # A program may have taken the probes off its path.
        spec = PathFinder.find_spec("pawl_unittest") and PathFinder.find_spec(name)
        if spec and spec.loader:
            load = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (load(module), __import__("pawl_unittest").probe(module))
        return spec


if "PAWL_PROBE_FOLDER" in os.environ:
    sys.meta_path.insert(0, AfterUnittest())


def moved(path):
    names = ("PAWL_CHECKOUT", "PAWL_WORKSPACE", "PAWL_VENV")
    checkout, workspace, venv = (os.path.join(os.environ[name], "") for name in names)
    is_users = os.path.join(path, "").startswith(checkout) and not path.startswith((workspace, venv))
    return workspace + path[len(checkout) :] if is_users else path


for _name, _finder in list(sys.modules.items()):
    if _name.startswith("__editable__") and "PAWL_WORKSPACE" in os.environ:
        _finder.MAPPING = {name: moved(path) for name, path in getattr(_finder, "MAPPING", {}).items()}
        _finder.NAMESPACES = {name: [*map(moved, paths)] for name, paths in getattr(_finder, "NAMESPACES", {}).items()}

# This file hides any other of its name, which must still run.
_path, _self = sys.path[:], sys.modules.pop(__name__)
sys.path[:] = [folder for folder in _path if not os.path.exists(os.path.join(folder, "pawl_unittest.py"))]
_hidden = [(at, folder) for at, folder in enumerate(_path) if folder not in sys.path]
try:
    import sitecustomize  # noqa: F401
except ImportError as error:
    if error.name != __name__:
        raise
finally:
    sys.modules.setdefault(__name__, _self)
    for _at, _folder in _hidden:
        sys.path.insert(_at, _folder)
