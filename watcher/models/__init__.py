"""Work that a model does, outside the step."""
