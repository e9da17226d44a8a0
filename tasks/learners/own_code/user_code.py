"""Import the user's own modules from a snapshot of their source.

The text that is hashed into a fit's key is then the text that runs: not a stale ``.pyc``, not an edit made
in mid-run, not another learner's module of the same name, and with no need for a shared disk.
"""

import ast
import contextlib
import functools
import importlib.abc
import importlib.util
import sys
import sysconfig
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from bakeoff.tasks.learners.learner import ModuleSource

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


@functools.lru_cache(10_000)
def is_installed(path: str) -> bool:
    """Whether a path belongs to Python or to a library, as opposed to the user."""
    place = Path(path)
    return bool({"site-packages", "dist-packages"} & set(place.parts)) or place.is_relative_to(
        _STANDARD_LIBRARY
    )


class UserCode(importlib.abc.MetaPathFinder, importlib.abc.SourceLoader):  # type: ignore[misc]
    """One learner's own modules. What is not yet in the snapshot is read from disk, and added to it."""

    def __init__(
        self,
        search_path: Sequence[str],
        sources: Mapping[str, ModuleSource],
        on_import: Callable[[str, Collection[str]], None] = lambda name, importing: None,
    ) -> None:
        """``on_import`` gets each module's name after it has run, and those that are still running."""
        self.sources = dict(sources)
        self.has_compiled_parts = False
        self._search_path = list(search_path)
        self._on_import = on_import
        self._importing: list[str] = []

    @contextlib.contextmanager
    def importable(self) -> Iterator[None]:
        """The modules are forgotten on leaving."""
        path = sys.path[:]
        sys.path[:0] = self._search_path
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            for name in self.sources:
                sys.modules.pop(name, None)
            sys.meta_path.remove(self)
            sys.path[:] = path

    def import_file(self, path: Path) -> ModuleType:
        """Import a file as if it were run from its folder."""
        sys.path.insert(0, str(path.parent))
        name = next((name for name, source in self.sources.items() if source.path == str(path)), None)
        if name is None:
            usable = path.stem.isidentifier() and path.stem not in sys.modules
            name = path.stem if usable else "_learner_file"
            self.sources[name] = ModuleSource(str(path), path.read_bytes())
        return importlib.import_module(name)

    def follow_imports(self, names: Iterable[str]) -> set[str]:
        """Add every module of the user's that these or the snapshot could import, even inside a function.

        Returns the top-level names of all that is imported, the user's or not.
        """
        pending = [*names, *self.sources]
        seen: set[str] = set()
        while pending:
            name = pending.pop()
            if name not in seen:
                seen.add(name)
                if source := self._reach(name):
                    pending += [name.rpartition(".")[0] or name, *_imports_in(name, source)]
        return {name.partition(".")[0] for name in seen}

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        source = self._source(fullname, path)
        if source is None:
            return None
        folders = [str(Path(source.path).parent)] if source.is_package else None
        return importlib.util.spec_from_file_location(
            fullname, source.path, loader=self, submodule_search_locations=folders
        )

    def get_filename(self, fullname: str) -> str:
        return self.sources[fullname].path

    def get_data(self, path: str) -> bytes:
        known = (source.text for source in self.sources.values() if source.path == path)
        text = next(known, None)
        return Path(path).read_bytes() if text is None else text

    def get_code(self, fullname: str) -> CodeType:
        return compiled(self.sources[fullname])

    def get_resource_reader(self, fullname: str) -> Any:
        return SourceFileLoader(fullname, self.sources[fullname].path).get_resource_reader(None)

    def exec_module(self, module: ModuleType) -> None:
        self._importing.append(name := module.__name__)
        try:
            super().exec_module(module)
        finally:
            self._importing.remove(name)
        self._on_import(name, self._importing)

    def _reach(self, name: str) -> ModuleSource | None:
        """A module's source, found without running it or its packages."""
        parent_name = name.rpartition(".")[0]
        if not parent_name:
            return self._source(name, None) if name in self.sources or name not in sys.modules else None
        parent = self._reach(parent_name)
        return self._source(name, [str(Path(parent.path).parent)]) if parent and parent.is_package else None

    def _source(self, name: str, path: Sequence[str] | None) -> ModuleSource | None:
        if name not in self.sources and name.partition(".")[0] not in {"bakeoff", "__main__"}:
            # A namespace package's spec looks its parent up in sys.modules, where it may not be yet.
            bare = name.rpartition(".")[2] if path and name.rpartition(".")[0] not in sys.modules else name
            specs = (finder.find_spec(bare, path) for finder in sys.meta_path if finder is not self)
            if (spec := next(filter(None, specs), None)) and (source := self._read(spec)):
                self.sources[name] = source
        return self.sources.get(name)

    def _read(self, spec: ModuleSpec) -> ModuleSource | None:
        folders = list(spec.submodule_search_locations or ())
        if spec.origin is None and folders and not any(map(is_installed, folders)):
            return ModuleSource(str(Path(folders[0], "__init__.py")), b"", is_package=True)
        if not spec.has_location or spec.origin is None or is_installed(spec.origin):
            return None
        if not (spec.origin.endswith(".py") and Path(spec.origin).is_file()):
            self.has_compiled_parts = True
            return None
        return ModuleSource(spec.origin, Path(spec.origin).read_bytes(), bool(folders))


@functools.cache
def compiled(source: ModuleSource) -> CodeType:
    return compile(source.text, source.path, "exec", dont_inherit=True)


def _imports_in(name: str, source: ModuleSource) -> Iterator[str]:
    try:
        tree = ast.parse(source.text)
    except SyntaxError:
        return  # It cannot be imported either.
    package = name if source.is_package else name.rpartition(".")[0]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with contextlib.suppress(ImportError):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
