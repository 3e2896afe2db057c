"""Starts the sandbox: builds a scene, assembles the app and runs its main loop."""
