"""Readers of the file formats that agents keep, shared by all adapters."""
