"""Every threshold and limit that a user can set for an agent."""
