"""A JupyterHub with the Chambers hand-in service. Run: jupyterhub -f jupyterhub_config.py"""

import os
import sys
from pathlib import Path
from urllib.parse import urlsplit

c = get_config()  # noqa: F821

# Edit these, or set them in the environment.
# CHAMBER is a chamber, or a folder with a course.toml.
CHAMBER = os.environ.get("CHAMBERS_CHAMBER", "08_chance")
STUDENTS = os.environ.get("CHAMBERS_STUDENTS", "").split()
MARKERS = os.environ.get("CHAMBERS_MARKERS", "").split()
INSTRUCTORS = os.environ.get("CHAMBERS_INSTRUCTORS", "").split()
# A CSV file of the class, if you have one.
ROSTER = os.environ.get("CHAMBERS_ROSTER", "")
# Where the Hub listens: http://:8000 is every interface.
HUB_ADDRESS = os.environ.get("CHAMBERS_HUB_ADDRESS", "http://127.0.0.1:8000")
SERVICE_ADDRESS = os.environ.get("CHAMBERS_SERVICE_ADDRESS", "http://127.0.0.1:8642")
# Set this only if notebook servers run in containers: the name by which they reach the Hub's machine.
HUB_HOST = os.environ.get("CHAMBERS_HUB_HOST", "")
# Where ]fetch and ]submit go. Set it if the Hub has HTTPS, to the address that is on its certificate.
STUDENT_ADDRESS = os.environ.get("CHAMBERS_STUDENT_ADDRESS", "")

PROGRAMS = Path(sys.executable).parent
ACCESS = "access:services!service=chambers"
MARKER, INSTRUCTOR = "custom:chambers:marker", "custom:chambers:instructor"

bound = urlsplit(HUB_ADDRESS)
everywhere = bound.hostname in (None, "0.0.0.0", "::")
if HUB_HOST and bound.hostname in ("127.0.0.1", "localhost", "::1"):
    raise SystemExit("Containers cannot reach a Hub on loopback; set HUB_ADDRESS to http://:8000")
if not STUDENT_ADDRESS:
    host = f"{HUB_HOST or '127.0.0.1'}:{bound.port or 8000}" if HUB_HOST or everywhere else bound.netloc
    STUDENT_ADDRESS = bound._replace(netloc=host).geturl()

c.JupyterHub.bind_url = HUB_ADDRESS
c.Authenticator.allowed_users = {*STUDENTS, *MARKERS, *INSTRUCTORS}

c.JupyterHub.services = [
    {
        "name": "chambers",
        "url": SERVICE_ADDRESS,
        "command": [str(PROGRAMS / "chambers"), "serve", CHAMBER, "--hub", "--data", "hand-in"]
        + ["--roster", ROSTER] * bool(ROSTER),
        "oauth_no_confirm": True,
        "oauth_client_allowed_scopes": [MARKER, INSTRUCTOR],
    }
]
c.JupyterHub.custom_scopes = {
    MARKER: {"description": "Mark answers in Chambers"},
    INSTRUCTOR: {"description": "See and mark the whole class in Chambers"},
}
c.JupyterHub.load_groups = {
    "students": {"users": STUDENTS},
    "markers": {"users": MARKERS},
    "instructors": {"users": INSTRUCTORS},
}
c.JupyterHub.load_roles = [
    {"name": "student", "groups": ["students"], "scopes": [ACCESS]},
    {"name": "marker", "groups": ["markers"], "scopes": [ACCESS, MARKER]},
    {"name": "instructor", "groups": ["instructors"], "scopes": [ACCESS, INSTRUCTOR]},
    # A notebook server's token may hand in for its owner, but never act as a marker or an instructor.
    {"name": "server", "scopes": ["users:activity!user", "access:servers!server", ACCESS]},
]

if HUB_HOST:
    c.JupyterHub.hub_ip = "0.0.0.0"
    c.JupyterHub.hub_connect_ip = HUB_HOST
# A container has its own programs, on its own PATH.
c.Spawner.cmd = ["jupyterhub-singleuser" if HUB_HOST else str(PROGRAMS / "jupyterhub-singleuser")]
c.Spawner.default_url = "/lab"
c.Spawner.environment = {"CHAMBERS_SERVICE": f"{STUDENT_ADDRESS.rstrip('/')}/services/chambers"}
