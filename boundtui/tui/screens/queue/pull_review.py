"""Review, for a pull request: its title and description, fetching it again, and posting the review."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.await_complete import AwaitComplete
from textual.binding import BindingType

from boundtui.errors import BoundError
from boundtui.github.client import GitHub
from boundtui.github.draft import ReviewDraft, keys_of
from boundtui.github.posted import posted_keys
from boundtui.github.posting import HeadMoved, post_review, prepare_post
from boundtui.github.pulls import PullRequest, fetch_pull
from boundtui.repo.git import Repo
from boundtui.text import count, visible, visible_lines
from boundtui.tui.common.keys import bind, key_label
from boundtui.tui.common.messages import say
from boundtui.tui.common.palette import Palette, palette_of
from boundtui.tui.screens import review as review_package
from boundtui.tui.screens.review.screen import ReviewScreen
from boundtui.tui.widgets.dialogs import Notice
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review

_ONLINE = "github"  # the kind of job
_EVENT_WORDS = {"APPROVE": "Approve", "REQUEST_CHANGES": "Request changes", "COMMENT": "Comment"}


class PullReviewScreen(ReviewScreen):
    """Only a key reaches GitHub: the screen never polls it."""

    CSS_PATH = str(Path(review_package.__path__[0], ReviewScreen.CSS_PATH))
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("pull.post", "P", "post", "Post", "Preview the decision and notes as a review, and post it", show=True),
        bind("pull.fetch", "F", "fetch", "Fetch", "Fetch the pull request again"),
    ]

    def __init__(self, repo: Repo, request: Request, github: GitHub, pull: PullRequest) -> None:
        super().__init__(repo, request)
        self._github = github
        self._posted_keys = posted_keys(repo, pull.number)
        self._hints.leading_ids = ("pull.post",)
        self._use_pull(pull)

    def _use_pull(self, pull: PullRequest) -> None:
        self.pull = pull
        claim = self.model.claim
        claim.title = " ".join([pull.name, *pull.remarks, pull.title])
        asks = f"{pull.author} asks to merge {pull.source} into {pull.target}."
        claim.description = f"{pull.title}\n{asks}\n{pull.url}\n\n{pull.description}"

    def _can_act(self, key_id: str) -> bool:
        if key_id == "pull.post":
            return not keys_of(self.model.notebook.standing, self.pull.commit) <= self._posted_keys
        return super()._can_act(key_id)

    def _may_go_online(self) -> bool:
        if is_busy := self.jobs.is_running(_ONLINE):
            say(self, "Still waiting for GitHub.")
        return not is_busy

    def action_fetch(self) -> None:
        if self._may_go_online():
            say(self, "Fetching…")
            work = partial(fetch_pull, self.model.live.repo, self._github, self.pull.number)
            self.jobs.start(work, self._fetched, kind=_ONLINE, droppable=True)

    def _fetched(self, pull: PullRequest) -> None:
        live = self.model.live
        request = live.request
        if request.base == self.pull.tracking_ref(self.pull.target):  # its target may have been changed
            request = replace(request, base=pull.request(Request()).base)
        say(self, f"{pull.name} has not moved." if pull.commit == self.pull.commit else f"{pull.name} has moved.")
        self._use_pull(pull)
        live.change_request(request)

    def action_post(self) -> None:
        review = self.model.live.current
        if review is None:
            say(self, "Nothing is posted without a current verdict.")
        elif review.request.head != self.pull.ref:
            say(self, f"This is now a local branch. Push it, then open {self.pull.name} again to post.")
        elif self._may_go_online():
            say(self, "Asking GitHub…")
            self.model.notebook.after_saving(lambda: None, lambda _: self._prepare(review))

    def _prepare(self, review: Review) -> None:
        if self._may_go_online():
            work = partial(prepare_post, self._github, self.pull.number, review)
            self.jobs.start(work, partial(self._preview, review), self._not_posted, kind=_ONLINE, droppable=True)

    def _preview(self, review: Review, draft: ReviewDraft | None) -> None:
        if draft is None:
            self._posted(None)
            return

        def answered(key: str | None) -> None:
            if key:
                say(self, "Posting…")
                work = partial(post_review, self._github, self.pull.number, review, draft)
                self.jobs.start(work, self._posted, self._not_posted, kind=_ONLINE)

        self.app.clear_notifications()
        title = f"Post to {self.pull.repository}{self.pull.name}"
        self.app.push_screen(Notice(title, _preview_text(draft, palette_of(self.app)), {"y": "post"}), answered)

    def _posted(self, url: str | None) -> None:
        self._posted_keys = posted_keys(self.model.live.repo, self.pull.number)
        self._hints.refresh()
        say(self, "GitHub already has your decision and notes." if url is None else f"Posted. {url}".strip(), seconds=8)

    def _not_posted(self, error: BoundError) -> None:
        """It stays until it is read: a reviewer who missed it would think that the review had gone out."""
        text = f"{error.message}\n\n{error.remedy}"
        if isinstance(error, HeadMoved):
            text += f"\n\nGo back, and press {key_label(self, 'pull.fetch')} to fetch it."
        self.app.clear_notifications()
        self.app.push_screen(Notice("The post did not go through", Text(visible_lines(text))))

    def dismiss(self, result: Review | None = None) -> AwaitComplete:
        """Not while GitHub is being asked, since nobody would see a failure."""
        if not self._may_go_online():
            self.wants_next_branch = False
            return AwaitComplete()
        return super().dismiss(result)


def _preview_text(draft: ReviewDraft, palette: Palette) -> Text:
    what = f"{_EVENT_WORDS[draft.event]}, on {draft.commit[:7]}, with {count(len(draft.comments), 'inline comment')}"
    lines = [Text(what, palette.strong)]
    if draft.is_own:
        lines.append(
            Text("You opened this pull request, so GitHub takes your decision only as a comment.", palette.warning)
        )
    if draft.in_body:
        notes = count(draft.in_body, "note has", "notes have")
        lines.append(Text(f"{notes} no place in GitHub's diff, and will be in the review's text.", palette.muted))
    if draft.posted_before:
        notes = count(draft.posted_before, "note is", "notes are")
        lines.append(Text(f"{notes} on GitHub already, and will not be posted again.", palette.muted))
    lines += [Text(), Text(visible_lines(draft.body))]
    for comment in draft.comments:
        lines += [Text(), Text(visible(comment.where), palette.accent), Text(visible_lines(comment.text))]
    return Text("\n").join(lines)
