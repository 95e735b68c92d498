"""Lets threadpoolctl see and limit our threads, whether it is imported before hanbetsu or after."""

import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

from . import _core


def _register(threadpoolctl: Any) -> None:
    class HanbetsuController(threadpoolctl.LibController):  # type: ignore[misc]
        user_api = internal_api = "hanbetsu"
        filename_prefixes = ("_core.",)
        check_symbols = ("hanbetsu_python_module",)
        get_num_threads = staticmethod(_core.get_num_threads)
        set_num_threads = staticmethod(_core.set_num_threads)

        def get_version(self) -> Any:
            return _core.build_info()["version"]

    threadpoolctl.register(HanbetsuController)


class _RegisterOnImport:
    """Finds threadpoolctl as Python would, and registers once it has run: it has no entry points."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name) if name == "threadpoolctl" else None
        if spec is not None:
            spec.loader = _RegisteringLoader(spec.loader)  # type: ignore[assignment]
        return spec


class _RegisteringLoader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _register(module)


def announce_threads() -> None:
    if "threadpoolctl" in sys.modules:
        _register(sys.modules["threadpoolctl"])
    else:
        sys.meta_path.insert(0, _RegisterOnImport())
