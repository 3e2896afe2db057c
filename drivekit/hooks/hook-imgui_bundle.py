"""Dear ImGui's bundle imports these only for notebooks, plots and windows of its own."""

excludedimports = ["IPython", "matplotlib", "tkinter", "glfw", "OpenGL"]
