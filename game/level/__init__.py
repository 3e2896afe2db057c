"""Places to drive: the proving ground, and levels from glTF files."""
