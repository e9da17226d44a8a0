"""Record what a fit reads from outside its key, and tell later whether that has changed.

Both happen in the worker, because on a cluster its files and variables are not the driver's.
"""

import contextlib
import functools
import hashlib
import importlib.util
import os
import secrets
import stat
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from types import FrameType
from typing import Any

from bakeoff.tasks.learners.learner import Read, Reads
from bakeoff.tasks.learners.libraries import KNOWN_LIBRARIES
from bakeoff.tasks.learners.own_code import model_files
from bakeoff.tasks.learners.own_code.user_code import is_installed

_UNSEEN_EVENTS = {
    "ctypes.dlopen",
    "os.exec",
    "os.fork",
    "os.forkpty",
    "os.posix_spawn",
    "os.spawn",
    "os.system",
    "socket.connect",
    "socket.getaddrinfo",
    "socket.gethostbyname",
    "socket.sendmsg",
    "socket.sendto",
    "sqlite3.connect",
    "subprocess.Popen",
}
"""Audit events after which Python cannot see what is read."""
_EVENTS = {*_UNSEEN_EVENTS, "open", "os.listdir", "os.scandir", "os.mkdir", "os.rename", "pickle.find_class"}
_GIVE_TIMES = {None, "stat", "lstat", "getmtime", "getctime"}
"""The functions of the standard library that give their caller a file's times. None is a direct call."""
_ASK_ABOUT_THE_MACHINE = {"joblib", "threadpoolctl", "platform", "tempfile"}
_DOWNLOADERS = ("huggingface_hub.", "torch.hub")
_LOOK_AT_CODE = {"linecache", "inspect", "importlib.metadata"}
_MODEL_SUFFIXES = {".ckpt", ".joblib", ".model", ".npy", ".npz", ".pickle", ".pkl", ".pt", ".pth"}
_IMPORT_SYSTEM = "<frozen importlib._bootstrap"
_SYSTEM_PATHS = ("/proc/", "/sys/", os.devnull)
_MIN_AGE_SECONDS = 2
"""A file's times are trusted only at this age, since some file systems count in whole seconds."""

_active: "Recorder | None" = None
_busy = threading.local()
_read_by_imports: dict[Read, str] = {}
"""A library is imported once a process, so what its import read counts for later fits too."""


def are_unchanged(reads: Reads) -> bool:
    return _digest({read: _state(read, os.environ) for read in reads.items}, reads.salt) == reads.digest


class Recorder:
    """One fit's reads. ``sources`` are the paths of the user's modules, which the fit's key covers."""

    def __init__(self, sources: Iterable[str]) -> None:
        self.saw_all = True
        self.overwritten_model: str | None = None
        """The name of a model file that the fit loaded and then saved over."""
        self._loaded: set[Path] = set()
        self._sources = set(sources)
        self._states: dict[Read, str] = {}
        self._opened: set[Path] = set()
        self._created: set[Path] = set()
        self._environment = dict(os.environ)
        self._folder = Path.cwd()
        self._started = time.time()
        self._last_opened: Path | None = None
        self._unpickled: set[Path] = set()
        self._models: set[Path] = set()
        self._own_variables: set[str | None] = set()

    @contextlib.contextmanager
    def recording(self, libraries: Collection[str] = ()) -> Iterator[None]:
        """``libraries`` are those through which the learner's own code may load a model."""
        global _active
        _add_audit_hook()
        # Python has no audit event for these.
        watched = [(os, name, "stat") for name in ("stat", "lstat")]
        watched_too = [(type(os.environ), name, name) for name in ("__getitem__", "__iter__")]
        watched += [(os, name, name) for name in ("access", "readlink", "getcwd")]
        loaders = [(owner, name, "load") for owner, name in model_files.booster_loaders(libraries)]
        with contextlib.ExitStack() as stack:
            for owner, name, event in [*watched, *watched_too, *loaders]:
                function = getattr(owner, name)
                stack.callback(setattr, owner, name, function)
                setattr(owner, name, _announcing(function, event))
            _active = self
            try:
                yield
            finally:
                _active = None
                os.chdir(self._folder)

    def add_named(self, names: Iterable[str]) -> None:
        """Compiled code may have read a path that the learner names, if Python did not open it."""
        folders = {Path(source).parent for source in self._sources}
        opened = {
            part for path in self._opened | set(map(Path, self._sources)) for part in (path, *path.parents)
        }
        for name in names:
            beside_code = [str(folder / name) for folder in folders if "." in name]
            if not any(f"/{path}".endswith(f"/{Path(name)}") for path in opened):
                for path in (name, *beside_code):
                    if os.access(path, os.F_OK):
                        self._add(("file", path))
                        self.saw_all = False

    def trained_model(self) -> Path | None:
        """A file from before the fit, from which it loaded a trained model."""
        named = (self._folder / name for kind, name in self._states if kind == "file")
        models = self._models | {path for path in named if path.suffix in model_files.WEIGHTS_OPENED_UNSEEN}
        earlier = sorted(
            path for path in models | self._unpickled if path.is_file() and not self._is_new(path)
        )
        return model_files.first_model(
            (path for path in earlier if path in models), (path for path in earlier if path not in models)
        )

    def reads(self, with_imports: bool) -> Reads | None:
        return _hashed((_read_by_imports if with_imports else {}) | self._states)

    def inputs(self) -> Reads | None:
        """The reads, less the fit's own output and the variables that differ from one shell to the next."""

        def is_input(kind: str, name: str) -> bool:
            if kind == "variable":
                return name in self._own_variables and ("variables", "") not in self._states
            return kind not in {"variables", "cwd"} and not self._is_new(self._folder / name)

        return _hashed({read: state for read, state in self._states.items() if is_input(*read)})

    def hear(self, event: str, arguments: tuple[Any, ...], frame: FrameType) -> None:
        caller = _Caller(frame)
        if caller.importing in KNOWN_LIBRARIES or caller.importing in sys.stdlib_module_names:
            return
        # Of a download, only the files in the library's cache matter, and a later fit reads those too.
        if caller.is_downloading and event != "open":
            return
        if event in _UNSEEN_EVENTS:
            is_own_library = event == "ctypes.dlopen" and caller.package in KNOWN_LIBRARIES
            if not (caller.importing or is_own_library or caller.asks_about_the_machine):
                self.saw_all = False
        elif event == "pickle.find_class":
            if self._last_opened and caller.package != "bakeoff":
                self._unpickled.add(self._last_opened)
        elif event == "load":
            for given in arguments:
                if isinstance(given, str | os.PathLike) and os.access(given, os.F_OK):
                    self._models.add(Path(given).absolute())
                    self._hear_path("stat", (given,), caller)
        elif event == "getcwd":
            is_used = not (caller.asks_about_the_machine or caller.standard & _LOOK_AT_CODE)
            if is_used and Path.cwd() == self._folder:
                self._add(("cwd", ""), caller)
        elif event in {"__getitem__", "__iter__"}:
            if not (caller.package in KNOWN_LIBRARIES or caller.asks_about_the_machine):
                name = os.fsdecode(arguments[1]) if event == "__getitem__" else None
                self._add(("variables", "") if name is None else ("variable", name), caller)
                if caller.package == "":
                    self._own_variables.add(name)
        elif not (isinstance(arguments[0], int) or caller.standard & _LOOK_AT_CODE):
            self._hear_path(event, arguments, caller)

    def _hear_path(self, event: str, arguments: tuple[Any, ...], caller: "_Caller") -> None:
        name = os.fsdecode(arguments[event == "os.rename"] or ".")
        if Path.cwd() != self._folder:
            name = str(Path(name).absolute())
        path = self._folder / name
        if is_installed(str(path)) or name.startswith(_SYSTEM_PATHS):
            return
        if event == "readlink":
            self._add(("link", name), caller)
        if event == "readlink" or name in self._sources:
            return
        if caller.is_import_system:
            if event != "open" or arguments[2] & (os.O_WRONLY | os.O_RDWR):
                return
            if path.parent.name == "__pycache__" and caller.importing is None:
                # Python then compiles the source. It would miss an edit made within the same second.
                raise FileNotFoundError(importlib.util.source_from_cache(name))
        if event not in {"stat", "access"}:
            self._opened.add(path)
        if not self._created.isdisjoint([path, *path.parents]):
            return
        if event == "os.mkdir":
            self._created.update([] if path.exists() else [path])
        elif event == "os.rename" or (event == "open" and arguments[2] & (os.O_TRUNC | os.O_EXCL)):
            if path in self._loaded:
                self.overwritten_model = path.name
            # A nameless temporary file is opened by the name of its folder.
            self._created.update([] if path.is_dir() else [path])
        elif event in {"os.listdir", "os.scandir"}:
            self._add(("folder", name), caller)
            # The entries that scandir gives can tell their times with no further event.
            if event == "os.scandir" and caller.gets_times and path.is_dir():
                for entry in path.iterdir():
                    self._add(("time", str(Path(name, entry.name))), caller)
        elif not (event == "open" and arguments[2] & os.O_WRONLY):
            self._add(("file", name), caller)
            if event == "stat" and caller.gets_times:
                self._add(("time", name), caller)
            elif event == "open" and path.is_file():
                self._hear_opened(path, caller)

    def _hear_opened(self, path: Path, caller: "_Caller") -> None:
        # joblib.Memory gives back only what was computed from the same arguments.
        self._last_opened = None if caller.module == "joblib._store_backends" else path
        if path.suffix in _MODEL_SUFFIXES:
            self._loaded.add(path)
        if path.suffix in model_files.WEIGHTS:
            self._models.add(path)

    def _is_new(self, path: Path) -> bool:
        """Whether it was written during the fit, which compiled code can do with no event."""
        with contextlib.suppress(OSError):
            return path.stat().st_ctime >= self._started
        return False

    def _add(self, read: Read, caller: "_Caller | None" = None) -> None:
        states = _read_by_imports if caller and caller.importing else self._states
        if read not in states:
            states[read] = _state(read, self._environment)
            self.saw_all &= states[read] != "stream"


class _Caller:
    """Whose code caused an event."""

    def __init__(self, frame: FrameType | None) -> None:
        self.is_import_system = frame is not None and frame.f_code.co_filename.startswith(_IMPORT_SYSTEM)
        self.package: str | None = None
        """The nearest one outside the standard library."""
        self.standard: set[str] = set()
        """The modules of the standard library between that package and the event."""
        self.module = frame and frame.f_globals.get("__name__")
        self.called: str | None = None
        """The function of the standard library that this package called."""
        self.importing: str | None = None
        """The installed package whose import is under way."""
        self.is_downloading = False
        while frame is not None and self.importing is None:
            module = str(frame.f_globals.get("__name__"))
            package = module.partition(".")[0]
            self.is_downloading |= module.startswith(_DOWNLOADERS)
            file = frame.f_code.co_filename
            is_library = is_installed(file) or file.startswith("<frozen")
            if self.package is None and is_library and package in sys.stdlib_module_names:
                self.standard.add(module)
                self.called = frame.f_code.co_name
            elif self.package is None:
                self.package = package if is_library else ""
            if frame.f_code.co_name == "<module>" and not file.startswith("<"):
                if not is_library:
                    break
                is_import = module in sys.modules and module != "__main__"
                self.importing = package if is_import else None
            frame = frame.f_back

    @property
    def asks_about_the_machine(self) -> bool:
        return not _ASK_ABOUT_THE_MACHINE.isdisjoint([self.package, *self.standard])

    @property
    def gets_times(self) -> bool:
        is_own_use = self.package not in KNOWN_LIBRARIES and not self.asks_about_the_machine
        return is_own_use and self.called in _GIVE_TIMES


@functools.cache
def _add_audit_hook() -> None:
    """A hook cannot be removed, so one serves the whole process."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS:
            _tell(event, arguments)

    sys.addaudithook(hook)


def _announcing(function: Callable[..., Any], event: str) -> Callable[..., Any]:
    @functools.wraps(function)
    def announced(*arguments: Any, **options: Any) -> Any:
        if options.get("dir_fd") is None:
            _tell(event, (*arguments, *options.values()))
        return function(*arguments, **options)

    return announced


def _tell(event: str, arguments: tuple[Any, ...]) -> None:
    if _active is not None and not getattr(_busy, "is_set", False):
        _busy.is_set = True
        try:
            # A bad argument is for the function itself to refuse.
            with contextlib.suppress(TypeError, ValueError, IndexError):
                _active.hear(event, arguments, sys._getframe(2))
        finally:
            _busy.is_set = False


def _hashed(states: Mapping[Read, str]) -> Reads | None:
    salt = secrets.token_hex(16)
    return Reads(tuple(states), salt, _digest(states, salt)) if states else None


def _digest(states: Mapping[Read, str], salt: str) -> str:
    return hashlib.sha256(repr((salt, sorted(states.items()))).encode()).hexdigest()


def _state(read: Read, environment: Mapping[str, str]) -> str:
    kind, name = read
    if kind == "variable":
        return repr(environment.get(name))
    if kind == "variables":
        return repr(sorted(environment))
    try:
        if kind in {"cwd", "link"}:
            return str(Path(name).readlink() if kind == "link" else Path.cwd())
        if kind == "folder":
            with os.scandir(name) as entries:
                listed = [(entry.name, entry.is_dir()) for entry in entries if entry.name != "__pycache__"]
            return repr(sorted(listed))
        found = Path(name).stat()
        if kind == "time":
            return repr((found.st_mtime_ns, found.st_ctime_ns))
        if not stat.S_ISREG(found.st_mode):
            return "folder" if stat.S_ISDIR(found.st_mode) else "stream"
        is_settled = time.time() - found.st_ctime > _MIN_AGE_SECONDS
        version = found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
        return (_file_hash if is_settled else _file_hash.__wrapped__)(name, version)
    except OSError as error:
        return type(error).__name__


@functools.cache
def _file_hash(name: str, version: tuple[int, ...]) -> str:
    """Each version of a file is hashed once, however many fits read it."""
    with Path(name).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
