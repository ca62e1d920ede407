"""The hand-in service, and the client that talks to it."""
