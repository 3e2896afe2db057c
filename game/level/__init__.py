"""The sandbox's own levels: the proving ground, and the test lab's sites."""
