"""The owner's standing instructions that a reply can be checked against without a model."""
