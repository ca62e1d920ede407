"""From the text of what is given to a setting."""
