"""An author's chamber: reading it, proving it fit, and releasing it."""
