"""The window, the shaders, the sun and the sky."""
