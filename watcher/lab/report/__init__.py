"""The evidence report: findings as JSON, and as one HTML page that needs nothing else."""
