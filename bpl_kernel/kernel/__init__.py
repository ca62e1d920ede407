"""The Jupyter protocol and the `]` commands."""
