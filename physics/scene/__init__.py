"""What a game draws beside its own meshes: gizmos and skid marks."""
