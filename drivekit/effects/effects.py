"""`Effects`: the skid marks and particles of a whole simulation."""

from direct.showbase.ShowBase import ShowBase

from drivekit.effects.emission import Emitter
from drivekit.effects.particles import BIRTH, Particles
from drivekit.render.looks import draw_unlit
from drivekit.render.stage import quality_of, stage_of
from drivekit.render.window import is_srgb, shaded_window
from physics.core.errors import check_kind
from physics.scene.skid_marks import SkidMarks
from physics.simulation import Simulation

FINE_MARKS, QUICK_MARKS = 16384, 2048  # quads, on a graphics card and in software
EMISSION_INTERVAL = 2  # frames; a puff takes longer than that to fade in
LONGEST_SPAN = 0.2  # s; births are spread along a straight line, so a longer span is cut


class Effects:
    """They run on the simulation's clock, and so pause and slow down with it."""

    def __init__(self, base: ShowBase, simulation: Simulation) -> None:
        self._is_srgb = is_srgb(shaded_window(base, "Effects"))
        check_kind("simulation", simulation, Simulation)
        self._base, self._simulation = base, simulation
        self._time, self._frames = simulation.time, 0
        self.marks = SkidMarks(simulation, base.render, QUICK_MARKS)
        draw_unlit(self.marks.root)
        self._fit_quality()

    @property
    def enabled(self) -> bool:
        return self.marks.enabled

    @enabled.setter
    def enabled(self, is_enabled: bool) -> None:
        if self.enabled and not is_enabled:
            self.clear()
        self.marks.enabled = is_enabled

    def update(self, dt: float = 0.0) -> None:
        """Call it once a frame, after the simulation has advanced and the camera is posed."""
        simulation, base = self._simulation, self._base
        if self._needed_variant() != self._variant:
            alive = self.particles.alive(simulation.time)
            self._remove_particles()
            self._fit_quality()
            self.particles.add(alive[alive[:, BIRTH].argsort()][-self._emitter.capacity :])
        self._frames += 1
        if self._frames % EMISSION_INTERVAL == 0:
            elapsed, self._time = simulation.time - self._time, simulation.time
            if elapsed > 0.0 and self.enabled:
                eye = base.cam.get_pos(base.render)
                self.particles.add(self._emitter.emit(min(elapsed, LONGEST_SPAN), eye))
        self.particles.show(simulation.time - simulation.visuals.lag)

    def clear(self) -> None:
        self.marks.clear()
        self.particles.clear()

    def destroy(self) -> None:
        self.marks.destroy()
        self._remove_particles()

    def _remove_particles(self) -> None:
        self._simulation.on_restore.remove(self.particles.clear)
        self.particles.root.remove_node()

    def _needed_variant(self) -> tuple[bool, bool]:
        """Whether the quality is fine, and whether the target is sRGB, which a stage's is not."""
        return quality_of(self._base).fine, self._is_srgb and not stage_of(self._base)

    def _fit_quality(self) -> None:
        scene, self._variant = self._base.render, self._needed_variant()
        is_fine, is_srgb_target = self._variant
        self.marks.capacity = FINE_MARKS if is_fine else QUICK_MARKS
        self._emitter = Emitter(self._simulation, is_fine)
        self.particles = Particles(scene, self._emitter.capacity, is_fine, is_srgb_target)
        self._simulation.on_restore.add(self.particles.clear)
