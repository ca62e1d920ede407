"""A JupyterHub with the Chambers hand-in service. Run: jupyterhub -f jupyterhub_config.py"""

import os
import sys
from pathlib import Path

c = get_config()  # noqa: F821

# Edit these, or set them in the environment.
CHAMBER = os.environ.get("CHAMBERS_CHAMBER", "08_chance")
STUDENTS = os.environ.get("CHAMBERS_STUDENTS", "").split()
INSTRUCTORS = os.environ.get("CHAMBERS_INSTRUCTORS", "").split()
HUB_ADDRESS = os.environ.get("CHAMBERS_HUB_ADDRESS", "http://127.0.0.1:8000")
SERVICE_ADDRESS = os.environ.get("CHAMBERS_SERVICE_ADDRESS", "http://127.0.0.1:8642")

PROGRAMS = Path(sys.executable).parent
ACCESS = "access:services!service=chambers"
INSTRUCTOR = "custom:chambers:instructor"

c.JupyterHub.bind_url = HUB_ADDRESS
c.Authenticator.allowed_users = {*STUDENTS, *INSTRUCTORS}

c.JupyterHub.services = [
    {
        "name": "chambers",
        "url": SERVICE_ADDRESS,
        "command": [str(PROGRAMS / "chambers"), "serve", CHAMBER, "--hub", "--data", "hand-in"],
        "oauth_no_confirm": True,
        "oauth_client_allowed_scopes": [INSTRUCTOR],
    }
]
c.JupyterHub.custom_scopes = {INSTRUCTOR: {"description": "See and mark the whole class in Chambers"}}
c.JupyterHub.load_groups = {"students": {"users": STUDENTS}, "instructors": {"users": INSTRUCTORS}}
c.JupyterHub.load_roles = [
    {"name": "student", "groups": ["students"], "scopes": [ACCESS]},
    {"name": "instructor", "groups": ["instructors"], "scopes": [ACCESS, INSTRUCTOR]},
    # A notebook server's token may hand in for its owner, but never act as an instructor.
    {"name": "server", "scopes": ["users:activity!user", "access:servers!server", ACCESS]},
]

c.Spawner.cmd = [str(PROGRAMS / "jupyterhub-singleuser")]
c.Spawner.default_url = "/lab"
c.Spawner.environment = {"CHAMBERS_SERVICE": f"{HUB_ADDRESS}/services/chambers"}
