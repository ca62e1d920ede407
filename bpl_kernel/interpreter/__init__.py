"""The only code that talks to basedpl: the workspace, the confined worker, the dialect and values."""
