"""The driving sandbox and the commands around it."""

__version__ = "0.2.0"
