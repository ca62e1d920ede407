"""Talks to a hand-in service: tokens, requests, and handing in packed work for a receipt and marks."""

import getpass
import json
import os
import ssl
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import certifi

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.files import write
from bpl_kernel.course.notes import in_markdown
from bpl_kernel.exercises.markup import code

TIMEOUT = 60
WAIT_FOR_MARKS = 30
MAX_REPLY_BYTES = 200 << 20


@dataclass(frozen=True)
class Connection:
    address: str
    token: str
    key: str
    remember: bool = False


def _tokens_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "chambers", "tokens.json")


def _tokens() -> dict[str, str]:
    try:
        return dict(json.loads(_tokens_file().read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _keep_tokens(changes: dict[str, str]) -> None:
    """An empty token is forgotten."""
    tokens = {key: token for key, token in (_tokens() | changes).items() if token}
    _tokens_file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write(_tokens_file(), json.dumps(tokens))


def address_of(asked: str, chambers_own: str) -> str:
    """The service to use: the one asked for, or this machine's, or the chamber's. Empty if there is none."""
    return (asked or os.environ.get("CHAMBERS_SERVICE") or chambers_own).strip().rstrip("/")


def connect(address: str, token: str, copy: str) -> Connection:
    """A token is remembered for one `copy`, since two students may share an account on a computer."""
    if urlsplit(address).scheme not in ("http", "https"):
        raise CourseError(
            f"the service's address should start with http:// or https://, not {code(address)}."
        )
    # A Hub's token opens the student's whole server, so it goes only where the Hub itself says.
    on_hub = address == os.environ.get("CHAMBERS_SERVICE", "").rstrip("/")
    known = os.environ.get("CHAMBERS_TOKEN") or (on_hub and os.environ.get("JUPYTERHUB_API_TOKEN"))
    key, kept = f"{address} {copy}", _tokens()
    if not token and (known := known or kept.get(key)):
        return Connection(address, known, key)
    # The first release kept one token for the whole account. It passes to the first copy that uses it.
    token = token or ask(getpass.getpass, f"Your token for {address}: ") or kept.get(address, "")
    if not token.strip() or not token.strip().isascii() or not token.strip().isprintable():
        raise CourseError("the service needs the token that your instructor gave you.")
    return Connection(address, token.strip(), key, remember=True)


def ask(prompt: Callable[[str], str], question: str) -> str | None:
    """None where there is nobody to ask."""
    if "ipykernel" in sys.modules or sys.stdin.isatty():
        with suppress(RuntimeError, EOFError):
            return prompt(question)
    return None


class _RefusedError(CourseError):
    """The service was reached."""


class _NoRedirect(urllib.request.HTTPRedirectHandler):
    """A redirect would carry the token somewhere else."""

    def redirectrequest(self, *_: Any, **__: Any) -> None:
        return None


def _opener(address: str) -> urllib.request.OpenerDirector:
    if not address.startswith("https"):
        return urllib.request.build_opener(_NoRedirect)
    # The Python from python.org comes to a Mac with no certificates of its own.
    trusted = ssl.create_default_context()
    trusted.load_verify_locations(certifi.where())
    return urllib.request.build_opener(_NoRedirect, urllib.request.HTTPSHandler(context=trusted))


def remember(connection: Connection) -> None:
    """Keep a token that was typed, now that it has worked."""
    with suppress(CourseError, OSError):
        if connection.remember:
            _keep_tokens({connection.address: "", connection.key: connection.token})


def request(connection: Connection, path: str, body: bytes | None = None) -> dict[str, Any]:
    try:
        return dict(json.loads(download(connection, path, body)))
    except (ValueError, TypeError):
        raise CourseError(f"{code(connection.address)} is not a hand-in service.") from None


def download(connection: Connection, path: str, body: bytes | None = None) -> bytes:
    headers = {"Authorization": f"Bearer {connection.token}", "Content-Type": "application/zip"}
    asked = urllib.request.Request(f"{connection.address}/api/{path}", body, headers)
    try:
        with _opener(connection.address).open(asked, timeout=TIMEOUT) as response:
            if len(content := response.read(MAX_REPLY_BYTES + 1)) > MAX_REPLY_BYTES:
                raise CourseError(f"the service sent more than the limit of {MAX_REPLY_BYTES >> 20} MB.")
            if response.length:
                raise HTTPException("the reply was cut short")
            return bytes(content)
    except urllib.error.HTTPError as error:
        if error.code == 401 and _tokens().get(connection.key) == connection.token:
            _keep_tokens({connection.key: ""})
        try:
            raise _RefusedError(json.load(error)["error"]) from None
        except (ValueError, KeyError, TypeError, OSError):
            raise _RefusedError(f"the service answered {error.code} {error.reason}.") from None
    except (OSError, HTTPException, ValueError, TypeError) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, ssl.SSLCertVerificationError):
            raise CourseError(
                f"the certificate of {code(connection.address)} is not trusted ({cause.verify_message}). "
                "Check the address and this computer's date, or tell your instructor."
            ) from None
        raise CourseError(
            f"the service at {code(connection.address)} could not be reached ({cause})."
        ) from None


def _confirm(connection: Connection, which: str, say: Callable[[str], None]) -> None:
    """Ask first, if handing in has a cost."""
    try:
        terms = request(connection, f"terms{which}")
    except _RefusedError:
        return  # The hand-in itself will say why, unless the service is only older than this route.
    costs = []
    if terms.get("replaces"):
        costs.append(
            f"**It is past the deadline.** If your answers have changed, or their questions' numbers or "
            f"options, they replace attempt "
            f"{terms['replaces']} and lose {terms['penalty_percent']:g}% for lateness."
        )
    if terms.get("cap") and terms["used"] < terms["cap"]:
        costs.append(
            f"**You have {terms['cap'] - terms['used']} of {terms['cap']} attempts left.** "
            "This uses one, unless you have handed in the same answers before."
        )
    if not costs:
        return
    say(" ".join([*costs, "That cannot be undone."]))
    reply = ask(input, "Type yes to hand in: ")
    if reply is not None and reply.strip().lower() not in ("y", "yes"):
        replaced = terms.get("replaces")
        raise CourseError(f"attempt {replaced} still counts." if replaced else "no attempt was used.")


def hand_in(connection: Connection, chamber: str, packed: bytes, say: Callable[[str], None]) -> None:
    """Raises only if there is no receipt."""
    which = f"?chamber={quote(chamber)}"
    _confirm(connection, which, say)
    receipt = request(connection, "attempts", packed)
    if "sha256" not in receipt:
        raise CourseError(f"{code(connection.address)} is not a hand-in service.")
    again = " This is the same work as before, so it is the same attempt." if receipt["repeated"] else ""
    days = receipt["days_late"]
    late = f" It is {days} day{'s' * (days != 1)} late." if days else ""
    if receipt.get("needs_accepting"):
        late += " The model answers are out, so **it counts only if your instructor accepts it.**"
    cap = f" of {receipt['cap']}" if receipt["cap"] else ""
    say(
        f"**Receipt:** attempt {receipt['attempt']}{cap} for {code(receipt['student'])}, received "
        f"{receipt['received']}, hash {code(receipt['sha256'])}.{again}{late} "
        f"Your feedback is at {connection.address}/{receipt.get('feedback', '')}"
    )
    remember(connection)
    with suppress(CourseError):
        for _ in range(2 * WAIT_FOR_MARKS):
            if (marks := request(connection, f"attempts/{receipt['attempt']}{which}"))["status"] != "waiting":
                say(_marks(marks) + _which_counts(receipt, marks.get("counts")))
                return
            time.sleep(0.5)
    say(
        "Your work is stored, but not marked yet. Submit again later for the marks; it is one attempt."
        + _which_counts(receipt, receipt.get("counts"))
    )


def _which_counts(receipt: dict[str, Any], counts: dict[str, Any] | None) -> str:
    if not counts:
        return ""
    if (counts["student"], counts["attempt"]) == (receipt["student"], receipt["attempt"]):
        return "\n\nThis is the attempt that counts."
    whose = f" by {code(counts['student'])}" * (counts["student"] != receipt["student"])
    score = "" if counts.get("score") is None else f", with {counts['score']:g}"
    return f"\n\n**This attempt does not count.** Attempt {counts['attempt']}{whose} does{score}."


def _marks(marks: dict[str, Any]) -> str:
    if marks["status"] != "graded":
        return f"**It could not be marked:** {code('; '.join(marks['notes']))}"
    short = [
        f"{code(m['id'])} ({m['score']:g} of {m['points']:g})"
        for m in marks["exercises"]
        if m["score"] < m["points"] and m.get("state") != "unmarked"
    ]
    text = f"**Marks:** {marks['score']:g} of {marks['max_score']:g}."
    text += " More checks run at marking, and are not shown yet." if marks["provisional"] else ""
    text += f"\n\nShort of full marks: {', '.join(short)}." if short else ""
    return text + "".join(f"\n\n{in_markdown(note)}" for note in marks["notes"])
