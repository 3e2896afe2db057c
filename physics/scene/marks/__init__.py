"""The parts of `SkidMarks`: the shape of a ribbon, its texture, and the buffer that holds it."""
