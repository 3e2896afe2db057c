"""What a game draws of the physics: smoothly moving nodes, wheel containers, gizmos, marks."""
