"""`Effects`: the skid marks and particles of a whole simulation, on a stage."""

from drivekit.effects.emission import Emitter
from drivekit.effects.particles import Particles
from drivekit.render.looks import draw_unlit
from drivekit.render.stage import Stage
from physics.scene.skid_marks import SkidMarks
from physics.simulation import Simulation

FINE_MARKS, QUICK_MARKS = 16384, 2048  # quads, on a graphics card and in software
EMISSION_INTERVAL = 2  # frames; a puff takes longer than that to fade in
LONGEST_SPAN = 0.2  # s; births are traced back along a straight line, which no longer path is


class Effects:
    """They run on the simulation's clock, and so pause and slow down with it."""

    def __init__(self, simulation: Simulation, stage: Stage) -> None:
        self._simulation, self._stage = simulation, stage
        self._time, self._frames = simulation.time, 0
        self._build()

    @property
    def enabled(self) -> bool:
        return self.marks.enabled

    @enabled.setter
    def enabled(self, is_enabled: bool) -> None:
        if self.enabled and not is_enabled:
            self.clear()
        self.marks.enabled = is_enabled

    def update(self) -> None:
        """Call it once a frame, after the simulation has advanced and the camera is posed."""
        simulation, stage = self._simulation, self._stage
        if stage.quality.fine != self._is_fine:
            is_enabled = self.enabled
            self.destroy()
            self._build()
            self.enabled = is_enabled
        self._frames += 1
        if self._frames % EMISSION_INTERVAL == 0:
            elapsed, self._time = simulation.time - self._time, simulation.time
            if elapsed > 0.0 and self.enabled:
                eye = stage.camera.get_pos(stage.scene)
                self.particles.add(self._emitter.emit(min(elapsed, LONGEST_SPAN), eye))
        self.particles.show(simulation.time - simulation.visuals.lag)

    def clear(self) -> None:
        self.marks.clear()
        self.particles.clear()

    def destroy(self) -> None:
        self._simulation.on_restore.remove(self.particles.clear)
        self.marks.destroy()
        self.particles.root.remove_node()

    def _build(self) -> None:
        scene, self._is_fine = self._stage.scene, self._stage.quality.fine
        self.marks = SkidMarks(
            self._simulation, scene, FINE_MARKS if self._is_fine else QUICK_MARKS
        )
        draw_unlit(self.marks.root)
        self._emitter = Emitter(self._simulation, self._is_fine)
        self.particles = Particles(scene, self._emitter.capacity, self._is_fine)
        self._simulation.on_restore.add(self.particles.clear)
