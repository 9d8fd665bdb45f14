"""A scripted companion that edits its file but drops facts, played through the real pipeline."""
