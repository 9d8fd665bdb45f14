"""The domain types and every decision. Pure: no I/O, and time is an argument."""
