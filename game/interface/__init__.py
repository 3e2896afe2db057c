"""The HUD, menus and panels, all drawn by Dear ImGui."""
