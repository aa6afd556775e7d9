"""A model that is loaded when it is first needed, so that it can be installed while the server runs."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from capabilities.registry.discovery.embedding import EmbeddingModel, ModelFiles

log = logging.getLogger(__name__)
Model = TypeVar("Model")


def load_multilingual(folder: Path) -> EmbeddingModel:
    from capabilities.registry.discovery.multilingual import MultilingualModel  # it imports the semantic extra

    return MultilingualModel(folder)


class LazyModel(Generic[Model]):
    def __init__(self, files: ModelFiles, folder: Path, load: Callable[[Path], Model]) -> None:
        self._files = files
        self._folder = folder
        self._load = load
        self._model: Model | None = None
        self._loading = asyncio.Lock()
        self._is_broken = False

    @property
    def is_usable(self) -> bool:
        return not self._is_broken and (self._model is not None or self._files.are_in(self._folder))

    async def get(self) -> Model | None:
        async with self._loading:
            if self._model is None and self.is_usable:
                try:
                    self._model = await asyncio.to_thread(self._load, self._folder)
                except Exception as error:  # the libraries have no one base class for a damaged file
                    self._is_broken = True
                    advice = "Delete that folder, run `unbrowse install-model`, and restart."
                    place = self._folder / self._files.subfolder
                    log.warning("The model in %s cannot be loaded: %s. %s", place, error, advice)
        return self._model
