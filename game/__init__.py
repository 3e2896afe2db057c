"""The driving sandbox and the commands around it."""
