"""The 2D layer, drawn with Dear ImGui: the speed dial, the lap board, and a pen for your own."""
