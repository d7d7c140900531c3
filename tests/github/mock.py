"""The part of GitHub's REST API that boundtui uses, with the refusals that GitHub documents or is known to make."""

import json
import re
from http.server import BaseHTTPRequestHandler
from socketserver import UnixStreamServer
from urllib.parse import parse_qsl, urlencode, urlsplit

PAGE = 2  # items, whatever is asked for
STATES = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}
REPOSITORY = {"full_name": "acme/shop", "default_branch": "main"}


class MockGitHub(UnixStreamServer):
    def __init__(self, socket, origin):
        super().__init__(str(socket), Handler)
        self.origin = origin
        self.pulls = {}
        self.reviews = []
        self.requests = []
        self.refusal = None  # the status, body and headers of every answer
        self.post_fails = None  # "before" or "after" the review is stored

    def push(self, number, files, *, author="agent", target="main", fork=False):
        """Open a pull request, or add a commit to it. As with a fork's, its commits are on no branch."""
        ref = f"refs/pull/{number}/head"
        self.origin.git("switch", "-q", "--detach", ref if number in self.pulls else target)
        commit = self.origin.commit(files)
        self.origin.git("update-ref", ref, commit)
        self.origin.git("switch", "-q", "main")
        head = {"ref": f"agent/{number}", "label": f"acme:agent/{number}", "repo": REPOSITORY}
        if fork:
            head = {"ref": "main", "label": "stranger:main", "repo": None}
        opened = {
            "number": number,
            "state": "open",
            "title": f"Title [b]{number}",
            "body": "Why\r\nand how",
            "user": {"login": author},
            "html_url": f"http://github.localhost/acme/shop/pull/{number}",
            "updated_at": "2026-01-01T00:00:00Z",
            "head": head,
            "base": {"ref": target, "sha": self.origin.git("rev-parse", target), "repo": REPOSITORY},
        }
        self.pulls.setdefault(number, opened)["head"]["sha"] = commit

    def files(self, pull):
        patches = self.origin.git("diff", f"{pull['base']['ref']}...{pull['head']['sha']}").split("diff --git ")[1:]
        return [{"filename": patch.split()[0][2:], "patch": patch[patch.index("@@") :]} for patch in patches]

    def answer(self, method, path, body):
        if path == "/user":
            return 200, {"login": "me"}
        if path == "/repos/acme/shop/pulls":
            return 200, [pull for pull in reversed(self.pulls.values()) if pull["state"] == "open"]
        found = re.fullmatch(r"/repos/acme/shop/pulls/(\d+)(/files|/reviews|)", path)
        pull = found and self.pulls.get(int(found[1]))
        if not pull:
            return 404, {"message": "Not Found"}
        if method == "POST":
            return self.create_review(pull, body)
        if found[2] == "/files":
            return 200, self.files(pull)
        return 200, [one for one in self.reviews if one["number"] == pull["number"]] if found[2] else pull

    def create_review(self, pull, review):
        errors = [error for comment in review["comments"] if (error := self.why_not(pull, comment))]
        if pull["user"]["login"] == "me" and review["event"] != "COMMENT":
            errors.append("Can not approve your own pull request")
        if review["event"] != "APPROVE" and not review["body"]:
            errors.append("body is required")
        if errors:
            return 422, {"message": "Unprocessable Entity", "errors": errors}
        stored = review | {"number": pull["number"], "user": {"login": "me"}, "state": STATES[review["event"]]}
        if self.post_fails != "before":
            self.reviews.append(stored)
        return (502, {"message": "Server Error"}) if self.post_fails else (200, stored | {"html_url": "the-review"})

    def why_not(self, pull, comment):
        patch = "".join(file["patch"] for file in self.files(pull) if file["filename"] == comment["path"])
        mark = {"LEFT": "-", "RIGHT": r"\+"}[comment["side"]]
        for start, length in re.findall(rf"^@@ [^@]*?{mark}(\d+)(?:,(\d+))? ", patch, re.MULTILINE):
            if (
                int(start)
                <= comment.get("start_line", comment["line"])
                <= comment["line"]
                < int(start) + int(length or 1)
            ):
                return None
        return "Pull request review thread line must be part of the diff"


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        url = urlsplit(self.path)
        self.server.requests.append((self.command, url.path))
        body = self.read_body()
        status, answer, headers = self.server.refusal or (*self.server.answer(self.command, url.path, body), {})
        if isinstance(answer, list):
            query = dict(parse_qsl(url.query))
            page = int(query.get("page", 1))
            if len(answer) > page * PAGE:
                following = urlencode(query | {"page": page + 1})
                headers = {"Link": f'<http://api.github.localhost{url.path}?{following}>; rel="next"'}
            answer = answer[(page - 1) * PAGE : page * PAGE]
        data = json.dumps(answer).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Type": "application/json", "Content-Length": len(data)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = respond

    def read_body(self):
        """gh sends what it reads from its input in chunks."""
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        while self.headers.get("Transfer-Encoding") and (size := int(self.rfile.readline(), 16)):
            data += self.rfile.read(size + 2)[:size]
        return json.loads(data) if data else None

    def log_message(self, *args):
        pass
