"""What a study's files ask for, and how much of it the cache already holds."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from assets.notation.bandish import Bandish
from assets.notation.read import read_bandish
from assets.notation.repertoire import load_repertoire
from assets.performance import Performance, resolve
from assets.stage import Stage
from assets.stages import STAGES
from warehouse.cache import Cache, Entry
from warehouse.digests import Digests, content_hash
from warehouse.errors import InputError, Problem
from warehouse.settings import read_settings
from warehouse.study import Study


@dataclass(frozen=True)
class Step:
    key: str
    upstream: dict[Stage, str | None]
    entry: Entry | None
    blocked: bool  # by a failure further up

    @property
    def missing(self) -> bool:
        return self.entry is None and not self.blocked


class Plan:
    """Reads the listings once; keys follow the other files as they are at each call."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.settings = read_settings(study.root)
        self.repertoire = load_repertoire(study.root)
        self.listings, self.listing_problems = study.listings()
        self.cache = Cache(study)
        self.digests = Digests(study)
        self.notation_file = cache(study.notation)
        self._bandishes: dict[str, Bandish | InputError] = {}
        self._reprs: dict[int, str] = {}

    def bandish(self, name: str) -> Bandish:
        if name not in self._bandishes:
            try:
                bandish = read_bandish(self.notation_file(name), self.repertoire)
                self._bandishes[name], self._reprs[id(bandish)] = bandish, content_hash(bandish)
            except InputError as error:
                self._bandishes[name] = error
        found = self._bandishes[name]
        if isinstance(found, InputError):
            raise found.with_traceback(None)
        return found

    def performance(self, recording: str) -> Performance:
        listing = self.listings[recording]
        return resolve(self.study, listing, self.settings, self.repertoire, self.bandish)

    def steps(self, performance: Performance) -> dict[Stage, Step]:
        """The stages that apply, in running order."""
        steps: dict[Stage, Step] = {}
        digests = {path: self._digest(path) for path in set(performance.files.values())}
        for stage in STAGES:
            inputs = stage.inputs(performance)
            if inputs is None:
                continue
            before = {item: steps.get(item) for item in inputs if isinstance(item, Stage)}
            upstream = {earlier: step.key if step else None for earlier, step in before.items()}
            tokens = [self._token(item, upstream, digests) for item in inputs]
            key = f"{stage.name}-{content_hash([stage.version, tokens])}"
            blocked = any(
                step.blocked or (step.entry and step.entry.failed)
                for step in filter(None, before.values())
            )
            steps[stage] = Step(key, upstream, self.cache.entry(key), blocked)
        return steps

    def problems(self, performance: Performance, step: Step) -> Iterator[Problem]:
        for severity, file, message in step.entry.notes if step.entry else []:
            path = performance.files.get(file)
            yield Problem(
                performance.recording.id,
                self.study.relative(path) if path else file or None,
                "error" if severity == "error" else "warning",
                message,
            )

    def _token(
        self, item: object, keys: dict[Stage, str | None], digests: dict[Path, str]
    ) -> str | None:
        """What stands for one input in a stage's key."""
        if isinstance(item, Stage):
            return keys[item]
        if isinstance(item, Path):
            return digests.get(item) or self._digest(item)
        return self._reprs.get(id(item)) or repr(item)

    def _digest(self, path: Path) -> str:
        try:
            return self.digests.of(path)
        except InputError as error:  # the stage's reader will report it
            return error.message
