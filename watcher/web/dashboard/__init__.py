"""The pages that the daemon serves."""
