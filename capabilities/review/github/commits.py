"""Read a pack at a pull request's merge base and at its head.

Git's trees say what has changed. The list of a pull request's files would not do: it ends at 3,000, does not tell a
link from a file, and moves on with the next push.
"""

import base64
from dataclasses import dataclass

from capabilities.basics import Json
from capabilities.review.github.client import GitHubClient, GitHubError
from capabilities.review.github.events import PullRequest
from capabilities.review.listings import LINK, ChangedFiles, ListedFile, Listing, PackChange, change_between

_FAULTS_BY_MODE = {"120000": LINK, "160000": "It is a submodule, which is not opened"}


@dataclass(frozen=True)
class PackReader:
    client: GitHubClient
    pull: PullRequest
    folder: str

    async def change(self) -> PackChange:
        comparison = await self._get(f"compare/{self.pull.base}...{self.pull.head}", per_page=1)
        old, new = await self._listing(comparison["merge_base_commit"]["sha"]), await self._listing(self.pull.head)
        change = change_between(old or {}, new or {})
        if old is None and new is None:
            change.new.unread["."] = "The repository has no such folder. Check UNBROWSE_GITHUB_PACK_FOLDER"
        await self._read(change.old, old or {})
        await self._read(change.new, new or {})
        await self._read(change.unchanged, new or {})
        return change

    async def _get(self, path: str, **query: int) -> Json:
        answer: Json = await self.client.get(f"/repos/{self.pull.repository}/{path}", **query)
        return answer

    async def _listing(self, tree_id: str) -> Listing | None:
        """The pack's files in a commit, or None if that lacks the pack's folder."""
        for name in filter(None, self.folder.split("/")):
            entries = (await self._get(f"git/trees/{tree_id}"))["tree"]
            if not (found := [each for each in entries if each["path"] == name and each["type"] == "tree"]):
                return None
            tree_id = found[0]["sha"]
        tree = await self._get(f"git/trees/{tree_id}", recursive=1)
        if tree["truncated"]:
            return {".": ListedFile(tree_id, fault="GitHub lists only part of it. Set UNBROWSE_GITHUB_PACK_FOLDER")}
        return {
            each["path"]: ListedFile(each["sha"], each.get("size", 0), _FAULTS_BY_MODE.get(each["mode"], ""))
            for each in tree["tree"]
            if each["type"] != "tree"
        }

    async def _read(self, files: ChangedFiles, listing: Listing) -> None:
        for path in files.to_read:  # one at a time, as GitHub asks
            try:
                files.sources[path] = base64.b64decode(
                    (await self._get(f"git/blobs/{listing[path].digest}"))["content"]
                )
            except GitHubError as error:
                if error.may_pass or error.status == 401:
                    raise
                files.unread[path] = f"GitHub did not give it (status {error.status})"
