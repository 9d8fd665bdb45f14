"""Measures agents that log no scores: the judge, probes, attribution and the evidence report.

The daemon imports this only when an agent has a `judge` or `probes` block.
"""
