"""Chooses between the settings that a ResourceManager serves and those in a folder."""

from collections.abc import Collection

from msgspec.structs import replace

from fairhop.calls import CallError
from fairhop.snapshot.reading import Reading
from yarn_policies import configuration
from yarn_policies.conf import Properties, scheduler_of
from yarn_policies.configuration import CAPACITY_KEYS, MANAGER_KEYS, NODE_KEYS
from yarn_policies.rest.manager import ResourceManager
from yarn_policies.sections import Configuration, Origin
from yarn_policies.source.offline import Files

__all__ = ["HadoopSettings"]

_GUESS = (
    "the NodeManagers' settings are taken from the ResourceManager's own; "
    "to read theirs, add --yarn-node-hosts or --hadoop-conf"
)
_NO_CAPACITY_KEYS = "the ResourceManager's /conf lacks the scheduler's settings; add --hadoop-conf"


class HadoopSettings:
    def __init__(self, manager: ResourceManager, files: Files | None = None) -> None:
        self._files = files
        self.served: Properties | None = None
        try:
            self.served = Properties(manager.properties())
        except CallError as error:
            self._gap = f"could not read the settings: {error}; --hadoop-conf can give them"

    @property
    def may_filter_lists(self) -> bool:
        return self.served is None or self.served.flag(configuration.FILTERED_LISTS, False)

    @property
    def scheduler(self) -> str | None:
        if self.served is None:
            return self._files.folder.scheduler if self._files else None
        return scheduler_of(self.served)

    def of_manager(self, scheduler: str | None) -> Reading[Configuration]:
        written = self._files.manager_settings() if self._files else None
        if self.served is None:
            return Reading({"": written}) if written else Reading(gaps=[self._gap])
        kept = configuration.keep(self.served, MANAGER_KEYS, Origin.MANAGER)
        if scheduler == "capacity" and configuration.ROOT_QUEUES not in self.served:
            if written and not written.doubt:
                kept = replace(
                    kept,
                    values=_of_capacity(written.values) | kept.values,
                    unknown=_of_capacity(written.unknown) | kept.unknown,
                )
            else:
                lacking = [key for key in CAPACITY_KEYS if key not in kept.values]
                kept = replace(kept, unknown=dict.fromkeys(lacking, _NO_CAPACITY_KEYS))
        return Reading({"": kept})

    def of_nodes(self, nodes: Collection[str]) -> Reading[Configuration]:
        """The best guess, for nodes that are not asked."""
        written = self._files.node_settings() if self._files else None
        if self.served is not None and (written is None or written.doubt):
            kept = configuration.keep(self.served, NODE_KEYS, Origin.MANAGER)
            written = replace(kept, doubt=_GUESS)
        if written is None:
            return Reading(gaps=[self._gap])
        return Reading({"": replace(written, nodes=tuple(nodes))})


def _of_capacity(values: dict[str, str]) -> dict[str, str]:
    return {key: value for key, value in values.items() if key in CAPACITY_KEYS}
