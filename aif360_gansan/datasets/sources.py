"""Finding a benchmark's files on disk, or downloading them."""

import importlib.util
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..table.messages import warn

DATA_VARIABLE = "AIF360_GANSAN_DATA"
DataHome = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Source:
    """A published file.

    Attributes:
        folder_url: Where it is published, if anywhere stable.
        bundled: The name of BlackBoxAuditing's copy, which is the same table in another format.
    """

    dataset: str
    name: str
    folder_url: str | None = None
    sha256: str | None = None
    bundled: str | None = None

    def locate(self, data_home: DataHome) -> Path:
        if found := next((path for path in self._candidates(data_home) if path.is_file()), None):
            return found
        advice = f"Put it in a folder and pass that as data_home= or set {DATA_VARIABLE} to it."
        if self.folder_url is None:
            raise FileNotFoundError(f"{self.name} was not found, and has no stable address to download. {advice}")
        import pooch  # Late, since it is slow to import and seldom needed.

        url, cache = self.folder_url + self.name, pooch.os_cache("aif360_gansan") / self.dataset
        try:
            return Path(pooch.retrieve(url, f"sha256:{self.sha256}", fname=self.name, path=cache))
        except (OSError, ValueError) as error:
            raise FileNotFoundError(
                f"{self.name} was not found, and downloading {url} failed: {error}\n{advice}"
            ) from error

    def _candidates(self, data_home: DataHome) -> Iterator[Path]:
        for setting, home in [("data_home", data_home), (DATA_VARIABLE, os.environ.get(DATA_VARIABLE))]:
            if not home:
                continue
            folder = Path(home).expanduser()
            if not folder.is_dir():
                warn(f"{setting} is {str(home)!r}, which is no folder, so other places are searched. Check the path.")
            yield folder / self.dataset / self.name
            yield folder / self.name
        for folder in _package_folders("aif360"):
            yield folder / "data" / "raw" / self.dataset / self.name
        if self.bundled:
            for folder in _package_folders("BlackBoxAuditing"):
                yield folder / "test_data" / self.bundled


def _package_folders(package: str) -> list[Path]:
    spec = importlib.util.find_spec(package)
    return [Path(folder) for folder in spec.submodule_search_locations or []] if spec else []
