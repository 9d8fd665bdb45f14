"""What adapters share for a runtime that is installed on this machine."""
