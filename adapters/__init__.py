"""All contact with agents: readers of their files and channels into their conversations."""
