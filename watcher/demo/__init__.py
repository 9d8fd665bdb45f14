"""A scripted companion that stops updating its beliefs, played through the real pipeline."""
