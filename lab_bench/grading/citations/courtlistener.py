"""CourtListener's REST API, version 4. It is sent numbers and case names, and nothing else of the work."""

import os
import re
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache
from typing import Any

import anyio
import httpx
import lxml.html

from lab_bench.grading.citations.names import parties
from lab_bench.grading.citations.numbers import Number
from lab_bench.grading.citations.resolve import Case
from lab_bench.grading.session import Session
from lab_bench.records import Record, digest

DEFAULT_URL = "https://www.courtlistener.com"
PER_MINUTE = 60
"""Citations. A batch of this size is also well within the 250 citations and 64,000 characters of a request."""

MINUTE = 60.0
LONGEST_WAIT = 120.0
"""A longer wait means that the hour's or the day's allowance is spent. A resumed run asks again."""

TRIES = 4
RETRY_SECONDS = 1.0
_TEXT_FIELDS = (
    "html_with_citations",
    "html_columbia",
    "html_lawbox",
    "xml_harvard",
    "html_anon_2020",
    "html",
)


class ServiceError(Exception):
    """CourtListener gave no answer. The message is the reason that the result shows."""


class Reply(Record):
    """What is kept of one look-up."""

    cases: tuple[Case, ...] = ()
    text: str = ""
    understood: bool = True
    """False for a number that CourtListener doesn't take for a citation."""


class Limiter:
    """Books each request's turn as it comes, so it needs no lock and serves any event loop."""

    def __init__(self) -> None:
        self._turns: deque[float] = deque(maxlen=PER_MINUTE)
        self._closed_until = 0.0

    def close_for(self, seconds: float) -> None:
        self._closed_until = max(self._closed_until, time.monotonic() + seconds)

    async def wait(self, citations: int) -> None:
        if (closed := self._closed_until - time.monotonic()) > LONGEST_WAIT:
            raise ServiceError(
                f"CourtListener's rate limit allows nothing more for {closed / 60:.0f} minutes"
            )
        turn = max(time.monotonic(), self._closed_until)
        if citations:
            over = len(self._turns) + citations - PER_MINUTE
            turn = max(turn, self._turns[over - 1] + MINUTE if over > 0 else 0, *list(self._turns)[-1:])
            self._turns.extend([turn] * citations)
        await anyio.sleep(max(turn - time.monotonic(), 0))


@cache
def limiter_for(url: str, token: str) -> Limiter:  # noqa: ARG001
    """The limit is the account's, so every row of a run shares it."""
    return Limiter()


class CourtListener:
    def __init__(self, url: str, token: str) -> None:
        self._api = re.sub(r"(/api/rest/v4)?/*$", "", url, count=1) + "/api/rest/v4"
        self._token = token
        self._limiter = limiter_for(self._api, token)
        self._replies: dict[str, Reply] = {}

    @classmethod
    def configured(cls) -> "CourtListener | None":
        token = os.environ.get("COURTLISTENER_API_TOKEN", "").strip()
        return (
            cls(os.environ.get("COURTLISTENER_BASE_URL", "").strip() or DEFAULT_URL, token) if token else None
        )

    def numbered(self, session: Session, number: Number) -> Reply | None:
        """What `look_up` learnt of a number."""
        return self._known(session, _key(number))

    async def look_up(self, session: Session, numbers: Sequence[Number]) -> None:
        waiting = [number for number in dict.fromkeys(numbers) if self.numbered(session, number) is None]
        while waiting:
            batch, waiting = waiting[:PER_MINUTE], waiting[PER_MINUTE:]
            text = "; ".join(number.text for number in batch)
            answer = await self._request("citation-lookup/", data={"text": text}, citations=len(batch))
            with _understanding():
                entries = {text.count(";", 0, entry["start_index"]): entry for entry in _listed(answer)}
                put_off = []
                for at, number in enumerate(batch):
                    entry = entries.get(at, {"status": 400})
                    if entry["status"] in (200, 300):
                        self._keep(
                            session, _key(number), Reply(cases=tuple(map(_cluster, entry["clusters"])))
                        )
                    elif entry["status"] in (400, 404):
                        self._keep(session, _key(number), Reply(understood=entry["status"] == 404))
                    else:
                        put_off.append(number)
            if len(put_off) == len(batch):
                raise ServiceError("CourtListener would look up none of the citations in a request")
            waiting += put_off

    async def named(self, session: Session, name: str) -> list[Case]:
        # Its captions abbreviate in their own way, so ask for the telling words and compare names here.
        sides = [[w.text for w in side if w.telling] or [w.text for w in side] for side in parties(name)]
        query = " AND ".join(f"({' OR '.join(words)})" for words in sides if words)

        async def search() -> Reply:
            answer = await self._request("search/", params={"type": "o", "q": f"caseName:({query})"})
            with _understanding():
                return Reply(cases=tuple(map(_search_result, _listed(answer["results"]))))

        reply = await self._once(session, digest("courtlistener name", query), search)
        return [case for case in reply.cases if case.is_named(name)]

    async def opinion(self, session: Session, opinion_id: int) -> str:
        async def fetch() -> Reply:
            answer = await self._request(f"opinions/{opinion_id}/")
            with _understanding():
                marked_up = next((answer[name] for name in _TEXT_FIELDS if answer.get(name)), None)
                if marked_up:
                    return Reply(text=lxml.html.fromstring(f"<div>{marked_up}</div>").text_content().strip())
                return Reply(text=(answer["plain_text"] or "").strip())

        return (await self._once(session, digest("courtlistener opinion", opinion_id), fetch)).text

    def _known(self, session: Session, key: str) -> Reply | None:
        reply = session.recall(key, Reply)
        if reply is None and key in self._replies:
            session.keep(key, reply := self._replies[key])
        return reply

    def _keep(self, session: Session, key: str, reply: Reply) -> None:
        session.keep(key, reply)
        self._replies[key] = reply

    async def _once(self, session: Session, key: str, ask: Callable[[], Awaitable[Reply]]) -> Reply:
        if (reply := self._known(session, key)) is None:
            self._keep(session, key, reply := await ask())
        return reply

    async def _request(
        self,
        path: str,
        *,
        data: dict[str, str] | None = None,
        params: dict[str, str] | None = None,
        citations: int = 0,
    ) -> Any:  # noqa: ANN401
        problem = ""
        for tried in range(TRIES):
            await anyio.sleep(RETRY_SECONDS * tried)
            await self._limiter.wait(citations)
            try:
                async with httpx.AsyncClient(timeout=60) as client:
                    response = await client.request(
                        "POST" if data else "GET",
                        f"{self._api}/{path}",
                        data=data,
                        params=params,
                        headers={"Authorization": f"Token {self._token}", "Accept": "application/json"},
                    )
            except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
                # Not its message, which may quote the token.
                problem = f"could not be reached ({type(error).__name__})"
                continue
            status = response.status_code
            if status == 200:
                with _understanding():
                    return response.json()
            problem = f"answered with status {status}"
            if status == 429:
                self._limiter.close_for(_asked_to_wait(response))
            elif status in (401, 403):
                raise ServiceError(f"CourtListener {problem}. Check COURTLISTENER_API_TOKEN")
            elif status < 500:
                break
        raise ServiceError(f"CourtListener {problem}")


def _key(number: Number) -> str:
    return digest("courtlistener number", number.volume, number.series, number.page)


def _asked_to_wait(response: httpx.Response) -> float:
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        body = response.json()
        # Its documentation spells the key without the "n".
        return datetime.fromisoformat(body.get("wait_until") or body["wait_util"]).timestamp() - time.time()
    seconds = response.headers.get("Retry-After", "")
    return int(seconds) if seconds.isdecimal() else MINUTE


@contextmanager
def _understanding() -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ServiceError("CourtListener's reply was not in its documented form") from error


def _listed(value: object) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError("not a list")
    return value


def _cluster(cluster: dict[str, Any]) -> Case:
    names = [cluster[key] for key in ("case_name", "case_name_full", "case_name_short") if cluster.get(key)]
    return Case(
        name=next(iter(names), None),
        other_names=tuple(names[1:]),
        citations=tuple(f"{c['volume']} {c['reporter']} {c['page']}" for c in cluster.get("citations", ())),
        # Only the id is taken from a link, so that the token goes to no other address.
        opinions=tuple(int(link.rstrip("/").rpartition("/")[2]) for link in cluster.get("sub_opinions", ())),
    )


def _search_result(result: dict[str, Any]) -> Case:
    return Case(
        name=result["caseName"],
        other_names=tuple(filter(None, [result.get("caseNameFull")])),
        citations=tuple(result.get("citation") or ()),
    )
