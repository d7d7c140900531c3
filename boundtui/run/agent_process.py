"""Starting an agent's command in its workspace and its sandbox."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Event

from boundtui.repo.git import Repo
from boundtui.run.agent_output import why_tools_failed
from boundtui.run.agent_workspace import make_agent_workspace
from boundtui.run.command import command_for_workspace
from boundtui.run.launch import Launch, commit_start
from boundtui.storage.files import write_atomically
from boundtui.text import count, encode
from boundtui.workspace.path_map import PathMap
from boundtui.workspace.process import CommandResult, execute
from boundtui.workspace.sandbox import MOST_MOUNTS, Sandbox, frozen_mounts, sandbox_arguments
from boundtui.workspace.scratch import ScratchFolder
from boundtui.workspace.virtualenv import activation_advice


class AgentProcess:
    """An agent's command, with the workspace and the sandbox to start it in. It can be started again and again."""

    def __init__(
        self, repo: Repo, launch: Launch, command: list[str], sandbox: Sandbox, scratch: ScratchFolder
    ) -> None:
        self._repo = repo
        self._sandbox = sandbox
        self._scratch = scratch
        self.command = command
        self.sandboxed = bool(sandbox.program)
        self.question_file = scratch.folder / "ask.md"
        self.base = commit_start(repo, launch)
        self.earlier_work = launch.next_round.commit if launch.next_round else ""
        self.workspace = make_agent_workspace(
            repo,
            launch,
            self.earlier_work or self.base,
            parent=scratch.folder,
            program=command[0],
            sandboxed=self.sandboxed,
        )
        self._workspace_command = command_for_workspace(self.workspace, command, launch.bounds)
        self._frozen_paths = frozen_mounts(self.workspace.tree.files, launch.bounds)
        self._sandbox_arguments = sandbox_arguments(
            sandbox,
            repo,
            self.workspace.root,
            workspaces_home=scratch.folder.parent,
            replace_checkouts=False,
            hide_keys=True,
            read_only=self._read_only_paths(launch),
        )

    def run_once(
        self, prompt_text: str, *, seconds: float, cancel: Event, show: Callable[[str], None]
    ) -> CommandResult:
        prompt_file = self._scratch.folder / "prompt.md"
        write_atomically(prompt_file, encode(prompt_text), durable=False)
        return execute(
            self._workspace_command,
            self.workspace.root,
            {**self.workspace.env, "BOUNDTUI_PROMPT": str(prompt_file), "BOUNDTUI_ASK": str(self.question_file)},
            seconds=seconds,
            cancel=cancel,
            show=show,
            sandbox=self._sandbox_arguments,
            stdin=prompt_file,
            keep_open=[self._scratch.lock],
        )

    def tool_failure(self, result: CommandResult) -> str:
        return why_tools_failed(result, self.command, self._sandbox)

    def notes(self, launch: Launch) -> Iterator[str]:
        """What the user should know before the agent starts."""
        if not self.sandboxed:
            yield f"No sandbox ({self._sandbox.why_not}): the bounds are detected, not enforced."
        yield from launch.notes
        sets = launch.trusted.sets
        if not sets.setup.strip() and (advice := activation_advice(self._repo.root, sets.checks.values())):
            yield advice
        yield from self.workspace.tree.gaps
        unmounted = len(self._frozen_paths) - MOST_MOUNTS
        if self.sandboxed and unmounted > 0:
            yield (
                f"Only {MOST_MOUNTS:,} frozen paths can be made read-only. "
                f"For {count(unmounted, 'other')}, a change is detected, not prevented."
            )
        checkout = PathMap({self._repo.root: self.workspace.root})
        if any(checkout.redirect_text(word) != word for word in self._workspace_command):
            problem = "is hidden from the agent" if self.sandboxed else "is not where the agent should work"
            yield f"The command names a path in the checkout, which {problem}. Give it from the repository root."

    def _read_only_paths(self, launch: Launch) -> list[Path]:
        paths = [self.workspace.root / path for path in self._frozen_paths[:MOST_MOUNTS]]
        paths += self.workspace.dependency_folders
        source = Path(launch.trusted.source)
        if launch.trusted.path is None and source.is_absolute() and os.path.isfile(source):
            paths.append(source)  # a sets file outside the repository: the next run reads it again
        return paths
