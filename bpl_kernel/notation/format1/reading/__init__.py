"""From text to the typed tree. The reader is one class, built up in layers from names.py to reader.py."""
