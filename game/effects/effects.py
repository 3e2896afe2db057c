"""`Effects`: the skid marks and particles of a whole simulation, on a stage."""

from game.effects.emission import Emitter
from game.effects.particles import Particles
from game.render.looks import draw_unlit
from game.render.stage import Stage
from physics.scene.skid_marks import SkidMarks
from physics.simulation import Simulation

LONGEST_FRAME = 0.1  # s of emission; a longer frame would drop its puffs in one heap


class Effects:
    """They run on the simulation's clock, and so pause and slow down with it."""

    def __init__(self, simulation: Simulation, stage: Stage) -> None:
        self.marks = SkidMarks(simulation, stage.scene)
        draw_unlit(self.marks.root)
        self.particles = Particles(stage.scene)
        self._simulation, self._stage = simulation, stage
        self._emitter = Emitter(simulation)
        self._share = 1.0
        self._time = simulation.time
        simulation.on_frame.add(self._note_share)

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
        elapsed, self._time = simulation.time - self._time, simulation.time
        if elapsed < 0.0:  # rewound
            self.particles.clear()
        elif elapsed > 0.0 and self.enabled:
            eye, span = stage.camera.get_pos(stage.scene), min(elapsed, LONGEST_FRAME)
            self.particles.add(self._emitter.emit(span, eye, is_sparse=not stage.quality.fine))
        drawn_time = self._time - (1.0 - self._share) * simulation.dt
        self.particles.show(drawn_time, is_sparse=not stage.quality.fine)

    def clear(self) -> None:
        self.marks.clear()
        self.particles.clear()

    def destroy(self) -> None:
        self._simulation.on_frame.remove(self._note_share)
        self.marks.destroy()
        self.particles.root.remove_node()

    def _note_share(self, share: float) -> None:
        self._share = share
