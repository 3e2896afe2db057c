"""Its plotting helpers would bring Matplotlib into each game that loads a glTF file."""

excludedimports = ["matplotlib"]
