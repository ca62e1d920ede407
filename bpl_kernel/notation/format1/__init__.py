"""The engine that wrote the keys of format 1 copies."""
