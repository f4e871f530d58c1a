"""Unpacks the solver's files beside this one, and runs them there, where Numba can keep its cache."""

import binascii
import os
import runpy
import sys
import time
import zlib

# Numba and Python trust a cache only while its source keeps its time, which a copy does not.
FILE_TIME = 1_000_000_000


def launch(files: "dict[str, str]", entry: str, variables: "dict[str, str]", arguments: "list[str]") -> None:
    """`entry` is a script's path or a module's name."""
    os.environ["HEURIKA_START"] = str(time.monotonic() - time.process_time())  # as a run would set it
    # Numba freezes globals into what it compiles, so each setting gets a cache of its own.
    folder = unpack(files, f"heurika-{zlib.crc32(repr((files, variables)).encode()):08x}")
    os.chdir(folder)
    os.environ.update(variables)
    os.environ.pop("NUMBA_CACHE_DIR", None)  # a cache there is found by its source's path, which may change
    sys.argv[1:] = arguments
    if entry.endswith(".py"):
        script = os.path.join(folder, entry)
        sys.path[:0] = [os.path.dirname(script), folder]
        runpy.run_path(script, run_name="__main__")
    else:
        sys.path.insert(0, folder)
        runpy.run_module(entry, run_name="__main__", alter_sys=True)


def rehearse(
    files: "dict[str, str]", entry: str, variables: "dict[str, str]", arguments: "list[str]", sample: str
) -> None:
    """Runs the solver in a child process for the cache that it leaves, however it ends."""
    import tempfile

    if child := os.fork():
        os.waitpid(child, 0)
        return
    with tempfile.TemporaryFile() as stdin:
        stdin.write(unpacked(sample))
        stdin.seek(0)
        os.dup2(stdin.fileno(), 0)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    launch(files, entry, variables, arguments)
    sys.exit()


def unpack(files: "dict[str, str]", name: str) -> str:
    beside = os.path.join(os.path.dirname(os.path.abspath(sys.argv[0])), "__pycache__", name)
    try:
        write_missing(files, beside)
        if os.access(beside, os.W_OK):
            return beside
    except OSError:
        pass
    # Numba does not read a cache that it could not write.
    scratch = scratch_copy(beside)
    write_missing(files, scratch)
    return scratch


def write_missing(files: "dict[str, str]", folder: str) -> None:
    for name, text in files.items():
        path = os.path.join(folder, name)
        if not os.path.exists(path):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            unfinished = f"{path}.{os.getpid()}"  # other cases may be starting too
            with open(unfinished, "wb") as file:
                file.write(text.encode() if name.endswith(".py") else unpacked(text))
            os.replace(unfinished, path)
        os.utime(path, (FILE_TIME, FILE_TIME))


def scratch_copy(folder: str) -> str:
    import atexit
    import shutil
    import tempfile

    scratch = tempfile.mkdtemp(prefix="heurika-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    for parent, _, names in os.walk(folder):  # copytree would copy the permissions too
        target = os.path.join(scratch, os.path.relpath(parent, folder))
        os.makedirs(target, exist_ok=True)
        for name in names:
            shutil.copyfile(os.path.join(parent, name), os.path.join(target, name))
    return scratch


def unpacked(text: str) -> bytes:
    return zlib.decompress(binascii.a2b_base64(text))
