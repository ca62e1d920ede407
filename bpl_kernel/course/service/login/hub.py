"""Logging in through JupyterHub."""

import os
from typing import Any

from tornado.httputil import url_concat
from tornado.web import RequestHandler

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.gradebook.people import People
from bpl_kernel.course.gradebook.roster import Role, Roster
from bpl_kernel.course.service.login import User, bearer

_SCOPES: dict[Role, str] = {"instructor": "custom:chambers:instructor", "marker": "custom:chambers:marker"}


class Hub:
    def __init__(self, roster: Roster | None) -> None:
        try:
            from jupyterhub.services.auth import HubOAuth, HubOAuthCallbackHandler
        except ImportError:
            raise CourseError(
                '--hub needs JupyterHub: in the project\'s folder, pip install ".[hub]"'
            ) from None
        if "JUPYTERHUB_SERVICE_URL" not in os.environ:
            raise CourseError("with --hub, JupyterHub starts the service; add it to jupyterhub_config.py")
        self._auth, self._staff = HubOAuth.instance(), dict(roster.staff if roster else ())
        self._roster = People((*roster.people, *self._staff) if roster else ())
        self.prefix = os.environ["JUPYTERHUB_SERVICE_PREFIX"]
        self.routes: list[Any] = [(self.prefix + "oauth_callback", HubOAuthCallbackHandler)]

    async def user(self, handler: RequestHandler) -> User | None:
        if token := bearer(handler):
            model = await self._auth.user_for_token(token, sync=False)
        else:
            model = await self._auth.get_user(handler, sync=False)
        if (
            not model
            or model["kind"] != "user"
            or not self._auth.check_scopes(self._auth.access_scopes, model)
        ):
            return None
        person = self._roster.with_id(model["name"])
        # The roster's role is for a browser that logged in: any cell can read its server's token.
        is_token = token or self._auth.get_token(handler, in_cookie=False)
        listed = self._staff.get(person) if person and not is_token else None
        roles = (role for role, scope in _SCOPES.items() if role == listed or scope in model["scopes"])
        return User(person.id if person else model["name"], next(roles, "student"))

    def login_address(self, handler: RequestHandler) -> str:
        state = self._auth.set_state_cookie(handler, next_url=handler.request.uri)
        return url_concat(self._auth.login_url, {"state": state})
