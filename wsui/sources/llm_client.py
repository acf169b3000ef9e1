"""Sends prompts to an OpenAI-compatible endpoint: several at once, with retries, and each only once."""

import json
import os
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import asdict, dataclass, field
from typing import Any
from urllib.parse import urlsplit

from wsui.content.vector_cache import key_of, open_cache, read_blobs, write_blobs
from wsui.data.cache import cache_folder
from wsui.errors import InputError, counted
from wsui.progress import Progress

URL_VARIABLE, KEY_VARIABLE = "WSUI_LLM_URL", "OPENAI_API_KEY"
RETRIES = 2
"""Of each request, by the client, which backs off and obeys Retry-After. Those that fail even so get further rounds."""
ROUNDS = 4
GIVE_UP_AFTER = 12
"""Failures in a row that end a round."""
_LONGEST_ANSWER = 20_000
_THIS_MACHINE = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class Reply:
    """What came back for one prompt. After a failure ``error`` says why, and nothing is cached."""

    text: str = ""
    finished: bool = True
    tokens: list[Any] = field(default_factory=list)
    """Where the server gives them: each token of the text, with its likeliest (token, log probability) rivals."""
    error: str = ""


def checked_url(url: str) -> str:
    """The address of an endpoint. It is never quoted in a refusal, as a key may have been pasted in its place."""
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError("The endpoint is an address that starts with http:// or https://, and mostly ends with /v1.")
    if parts.username is not None or parts.query or parts.fragment:
        raise InputError("The endpoint's address must hold no password and no '?'. Give the key separately.")
    return parts.geturl().rstrip("/")


def _key_from_environment(url: str) -> str:
    """The variable often holds a key for OpenAI, which no other company's server should get unasked."""
    meant = [os.environ.get(name, "").strip().rstrip("/") for name in (URL_VARIABLE, "OPENAI_BASE_URL")]
    is_meant = url in (*meant, "https://api.openai.com/v1") or urlsplit(url).hostname in _THIS_MACHINE
    return os.environ.get(KEY_VARIABLE, "") if is_meant else ""


class Endpoint:
    """A model at an address that the user has named. The key stays in memory, and is struck from all that returns."""

    def __init__(self, url: str, model: str, key: str | None, max_tokens: int, timeout: float) -> None:
        self.url, self.model, self.max_tokens, self.timeout = checked_url(url), model, max_tokens, timeout
        self._key = (_key_from_environment(self.url) if key is None else key).strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("The key holds characters that no key has. Paste it again.")
        plain = {"temperature": 0, "max_tokens": max_tokens}
        self._settings: list[dict[str, Any]] = [
            {**plain, "logprobs": True, "top_logprobs": 20},
            {**plain, "logprobs": True, "top_logprobs": 5},
            plain,
            {"max_completion_tokens": max_tokens},
        ]
        """Servers refuse different settings. Each is tried in turn, and those before one that worked are dropped."""
        self._cache = cache_folder("llm") / "replies.sqlite"

    def cached(self, prompts: Sequence[str]) -> dict[str, Reply]:
        """The replies that are on disk already. This sends nothing."""
        with open_cache(self._cache) as cache:
            blobs = read_blobs(cache, [self._cache_key(prompt) for prompt in prompts])
        return {prompt: Reply(**json.loads(blob)) for prompt, blob in zip(prompts, blobs, strict=True) if blob}

    def ask(self, prompts: Sequence[str], concurrency: int, progress: Progress) -> list[Reply]:
        """A reply per prompt. Each round takes what has failed so far, with half as many requests at once."""
        distinct = list(dict.fromkeys(prompts))
        answered, failed = self.cached(distinct), dict[str, Reply]()
        for round_ in range(ROUNDS):
            waiting = sorted((prompt for prompt in distinct if prompt not in answered), key=failed.__contains__)
            before = len(answered)
            if not waiting:
                break
            with open_cache(self._cache) as cache, closing(self._send(waiting, max(concurrency >> round_, 1))) as sent:
                for arrived in sent:
                    good = {prompt: reply for prompt, reply in arrived.items() if not reply.error}
                    write_blobs(cache, {self._cache_key(p): json.dumps(asdict(r)).encode() for p, r in good.items()})
                    answered |= good
                    failed |= {prompt: reply for prompt, reply in arrived.items() if reply.error}
                    progress(len(answered) / len(distinct), f"Answered {len(answered):,} of {len(distinct):,}")
            if len(answered) == before and (round_ or not answered):
                break
        lost = [prompt for prompt in distinct if prompt not in answered]
        if lost and (not answered or len(lost) > max(3, len(distinct) / 20) or set(lost) - set(failed)):
            cause = next(failed[prompt].error for prompt in lost if prompt in failed)
            raise InputError(
                f"The endpoint gave no answer for {counted(len(lost), 'item')}: {cause} The answers so far are kept, "
                "so another run asks only for the rest."
            )
        return [answered.get(prompt) or failed[prompt] for prompt in prompts]

    def _send(self, prompts: list[str], concurrency: int) -> Generator[dict[str, Reply], None, None]:
        """The replies as they arrive. It also yields while it waits, so that the caller can stop it."""
        import openai

        # A redirect would take the items to an address that the user has not named.
        connection = openai.DefaultHttpxClient(follow_redirects=False)
        client = openai.OpenAI(
            base_url=self.url,
            api_key=self._key or "none",
            timeout=self.timeout,
            max_retries=RETRIES,
            http_client=connection,
        )
        pool, running, in_a_row = ThreadPoolExecutor(concurrency), dict[Future[Reply], str](), 0
        waiting = prompts[::-1]
        try:
            while running or (waiting and in_a_row < GIVE_UP_AFTER):
                while waiting and len(running) < concurrency and in_a_row < GIVE_UP_AFTER:
                    running[pool.submit(self._request, client, waiting[-1])] = waiting[-1]
                    waiting.pop()
                done = wait(running, 0.5, FIRST_COMPLETED).done
                arrived = {running.pop(future): future.result() for future in done if not future.exception()}
                in_a_row = in_a_row + len(arrived) if all(reply.error for reply in arrived.values()) else 0
                yield arrived
                for future in done:
                    future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            client.close()

    def _request(self, client: Any, prompt: str) -> Reply:
        """Raises where no other request would fare better."""
        import openai

        options, message = self._settings, {"role": "user", "content": prompt}
        for place, settings in enumerate(options):
            try:
                completion = client.chat.completions.create(model=self.model, messages=[message], **settings)
                if place and len(options) - place < len(self._settings):
                    self._settings = options[place:]
                return self._reply(completion.choices[0])
            except openai.APIStatusError as error:
                status = error.status_code
                said = self._without_key(str(error.body.get("message", "") if isinstance(error.body, dict) else ""))
                failure = f"It answered with status {status}{f' ({said[:200]})' if said else ''}."
                if advice := _ADVICE.get(301 if status < 400 else status):
                    raise InputError(f"The endpoint refused the request. {failure} {advice}") from None
                if status not in (400, 422):
                    break
            except openai.APITimeoutError:
                return Reply(error=f"It did not answer within {self.timeout:g} seconds.")
            except openai.APIConnectionError:
                return Reply(error="It could not be reached. Check the address, and that the server is running.")
            except (openai.APIError, AttributeError, LookupError, TypeError, ValueError):
                return Reply(error="What it sent is not a chat completion. Check the address.")
        return Reply(error=failure)

    def _reply(self, choice: Any) -> Reply:
        text = choice.message.content or getattr(choice.message, "refusal", None) or ""
        cleaned = self._without_key(text)[:_LONGEST_ANSWER].encode(errors="replace").decode()
        try:
            tokens = [
                (str(one.token), [(str(rival.token), float(rival.logprob)) for rival in one.top_logprobs])
                for one in choice.logprobs.content
            ]
        except (AttributeError, TypeError, ValueError):
            tokens = []
        whole = cleaned == text
        return Reply(cleaned, choice.finish_reason != "length" and len(text) <= _LONGEST_ANSWER, tokens[:64] * whole)

    def _without_key(self, text: str) -> str:
        """Local servers take any word as a key, such as "x", and striking that would garble the answers."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def _cache_key(self, prompt: str) -> bytes:
        return key_of(json.dumps([self.url, self.model, self.max_tokens, prompt]).encode())


_ADVICE = {
    301: "It points to another address. Name that one, if you trust it.",
    401: "Give the key for this endpoint.",
    402: "Check the account's credit.",
    403: "Check that the key may use this model.",
    404: "Check the model's name, and that the address ends with /v1.",
    405: "Check that the address ends with /v1.",
}
