"""One file of JSON lines for each start of a runner, written at once so that a sudden exit loses nothing."""
import os
import time
from json import dumps


def begin(tool):
    """Returns the function that writes an entry, or None if pawl is not listening to this process."""
    # Taking the variable keeps xdist's workers, and any runner that a test starts, from reporting too.
    folder = os.environ.pop("PAWL_PROBE_FOLDER", None)
    if not folder or not os.path.isdir(folder):
        return None
    name = "%020d-%d.jsonl" % (time.monotonic() * 1e9, os.getpid())
    # A descriptor, because unittest warns of a file object that is left open.
    file, put = os.open(os.path.join(folder, name), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644), os.write

    def write(**entry):
        put(file, (dumps(entry) + "\n").encode())

    write(tool=tool)
    return write


def tail(text):
    """Whole lines only, since half a secret would not be masked."""
    return text if len(text) <= 1400 else text[-1400:].partition("\n")[2]
