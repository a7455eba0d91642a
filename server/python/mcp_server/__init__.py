"""The import paths of Universal Test Framework 1.0.3, served by utf."""
