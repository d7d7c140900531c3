"""The list of what an agent's workspace held at launch. It is stored where the agent cannot reach it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from boundtui.repo.export.tree import ExportedTree
from boundtui.repo.objects import TreeEntry
from boundtui.run.records import RunRecord, run_folder
from boundtui.storage.records import Fields, RecordFormat


@dataclass(frozen=True)
class WorkspaceManifest:
    """What the agent's changes are measured against."""

    tree: ExportedTree
    dependency_paths: Sequence[str]  # folders of copied dependencies, which are no part of the work
    secret_ids: Sequence[str]  # the blob ids of the user's secrets, by which a copy is recognised


def save_manifest(root: Path, run: RunRecord, manifest: WorkspaceManifest) -> None:
    _format(run).save(_file(root, run), manifest)


def load_manifest(root: Path, run: RunRecord) -> WorkspaceManifest:
    return _format(run).require(_file(root, run))


def remove_manifest(root: Path, run: RunRecord) -> None:
    _file(root, run).unlink(missing_ok=True)


def _file(root: Path, run: RunRecord) -> Path:
    return run_folder(root, run.id) / "given.json"


def _format(run: RunRecord) -> RecordFormat[WorkspaceManifest]:
    """The workspace's path is not in the file: it comes from the run's record."""
    return RecordFormat(
        title=f"The list of what {run.workspace} was given",
        remedy="Copy the agent's work from that folder by hand.",
        to_fields=_to_fields,
        from_fields=partial(_from_fields, Path(run.workspace)),
        checksum_key="record",
    )


def _to_fields(manifest: WorkspaceManifest) -> Fields:
    return {
        "files": {path: [entry.mode, entry.id] for path, entry in manifest.tree.files.items()},
        "lent": manifest.dependency_paths,
        "secret_ids": manifest.secret_ids,
    }


def _from_fields(workspace: Path, fields: Fields) -> WorkspaceManifest:
    files = {path: TreeEntry(mode, object_id) for path, (mode, object_id) in fields["files"].items()}
    return WorkspaceManifest(
        tree=ExportedTree(workspace, files), dependency_paths=fields["lent"], secret_ids=fields["secret_ids"]
    )
