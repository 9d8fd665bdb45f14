"""The types that adapters and decisions share. All times are Unix seconds."""
