"""`Sound`: picks the vehicles that are heard, and places them around the camera."""

import itertools
import math

from direct.showbase.ShowBase import ShowBase
from panda3d.core import AudioSound, LMatrix4f, LVector3f, NodePath

from drivekit.sound import noises
from drivekit.sound.impacts import Impacts
from drivekit.sound.samples import Samples, tune
from drivekit.sound.voice import Spatialization, Voice, tire_levels
from physics.core.errors import check_kind
from physics.core.fields import checked_number
from physics.core.vectors import ZERO, Vec3
from physics.group import assembly_of
from physics.scene.tires import Tires
from physics.simulation import Simulation
from physics.vehicle import Vehicle

VOICES = 4  # vehicles heard at once: the player's and the nearest
SELECTION_INTERVAL = 20  # frames between choices of which vehicles those are
TIRE_INTERVAL = 2  # frames between looks at the tires, whose levels are smoothed anyway
FULL_VOLUME_DISTANCE = 9.0  # m; beyond it, the pressure falls with the distance
EARSHOT = 150.0  # m
OTHERS_GAIN = 0.6  # keeps the player's own vehicle on top
SPEED_OF_SOUND = 343.0  # m/s
SLOW_MOTION_PITCH = 0.35  # exponent on the time scale; the true pitch would be too low to hear
IMPACT_POWER = 0.7  # of an impact's strength, which gives its gain; a light one stays audible
IMPACT_VOICES = 3  # impacts of one kind that can ring together
IMPACT_PITCHES = (1.0, 0.88, 1.1, 0.94, 1.05)  # so that no two in a row are alike


class Sound:
    """Call `update` once a frame. With no audio device it does nothing.

    `vehicle` is the player's, which is always heard. `listener` is `base.cam` unless given.
    """

    def __init__(
        self,
        base: ShowBase,
        simulation: Simulation,
        vehicle: Vehicle | None = None,
        listener: NodePath | None = None,
    ) -> None:
        check_kind("base", base, ShowBase)
        check_kind("simulation", simulation, Simulation)
        if vehicle is not None:
            check_kind("vehicle", vehicle, Vehicle)
        camera = listener or base.cam or base.render
        self.vehicle = vehicle
        self.time_scale = 1.0  # lowers the pitch in slow motion; 0 is a pause, which is silent
        self._audio = base.sfxManagerList[0]
        self._simulation, self._camera = simulation, camera
        self._samples, self._tires = Samples(self._audio), Tires(simulation)
        self._tire_levels = tire_levels(self._tires)
        self._impacts = Impacts(simulation)
        self._voices: dict[Vehicle, Voice] = {}
        self._impact_sounds: dict[str, list[AudioSound]] = {}
        self._impact_pitches = itertools.cycle(IMPACT_PITCHES)
        self._player: Vehicle | None = None
        self._volume, self._frames = 1.0, 0
        self._audio.audio_3d_set_listener_attributes(0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1)
        simulation.after_tick.add(self._listen)

    @property
    def volume(self) -> float:
        return self._volume

    @volume.setter
    def volume(self, volume: float) -> None:
        self._volume = checked_number("volume", volume, (0, 1), "")

    def update(self, dt: float = 0.0) -> None:
        player, time_scale = self.vehicle, self.time_scale
        if not (time_scale > 0.0 and self._volume > 0.0 and self._audio.is_valid()):
            self._stop_all()
            return
        if player and player.is_removed:
            player = None
        is_stale = player is not self._player or any(v.is_removed for v in self._voices)
        if is_stale or self._frames % SELECTION_INTERVAL == 0:
            self._select_voices(player)
        self._frames += 1
        to_camera = LMatrix4f(self._camera.get_net_transform().get_inverse().get_mat())
        pitch = time_scale**SLOW_MOTION_PITCH
        self._play_voices(to_camera, pitch)
        for impact in self._impacts.take():
            gain, _, direction = self._spatialize(to_camera, impact.position, ZERO)
            self._play_impact(
                impact.sound, Spatialization(gain * impact.strength**IMPACT_POWER, pitch, direction)
            )

    def destroy(self) -> None:
        self._simulation.after_tick.remove(self._listen)
        self._stop_all()
        self._impact_sounds.clear()
        self._samples.close()

    def _play_voices(self, to_camera: LMatrix4f, pitch: float) -> None:
        """Updates the nearest voice in every frame, and one of the fainter others in turn."""
        player, voices = self._player, list(self._voices.values())
        others = voices[1:]
        turn = self._frames % max(len(others), 1)
        own_velocity = player.group.state.velocity if player else ZERO
        if self._tires.read() or self._frames % TIRE_INTERVAL == 1:
            self._tire_levels = tire_levels(self._tires)
        for voice in (*voices[:1], *others[turn : turn + 1]):
            group = voice.vehicle.group
            levels = self._tire_levels[:, assembly_of(group).wheel_rows]
            powers = levels.sum(axis=1) / max(group.wheel_count, 1)
            velocity = group.state.velocity - own_velocity
            gain, doppler, direction = self._spatialize(to_camera, group.state.position, velocity)
            gain *= 1.0 if voice.vehicle is player else OTHERS_GAIN
            voice.play(Spatialization(gain, pitch * doppler, direction), powers.tolist())

    def _listen(self) -> None:
        if self._voices:
            self._impacts.listen([vehicle for vehicle in self._voices if not vehicle.is_removed])

    def _stop_all(self) -> None:
        if self._voices:
            for voice in self._voices.values():
                voice.stop()
            for sound in itertools.chain(*self._impact_sounds.values()):
                sound.stop()
            self._voices, self._frames = {}, 0
            self._impacts.close()
            self._impacts = Impacts(self._simulation)

    def _select_voices(self, player: Vehicle | None) -> None:
        eye = self._camera.get_net_transform().get_pos()
        distances = {
            group.vehicle: -1.0 if group.vehicle is player else math.dist(group.state.position, eye)
            for group in self._simulation.groups
            if group.vehicle
        }
        nearest = sorted(distances, key=distances.__getitem__)[:VOICES]
        former, self._player = self._voices, player
        self._voices = {
            vehicle: former.pop(vehicle) if vehicle in former else Voice(vehicle, self._samples)
            for vehicle in nearest
            if distances[vehicle] < EARSHOT
        }
        for voice in former.values():
            voice.stop()
        if not self._voices:
            self._impacts.close()

    def _spatialize(self, to_camera: LMatrix4f, position: Vec3, velocity: Vec3) -> Spatialization:
        """`velocity` is the source's, less the listener's."""
        seen = to_camera.xform_point((position.x, position.y, position.z))
        distance = seen.length()
        nearness = FULL_VOLUME_DISTANCE / max(distance, FULL_VOLUME_DISTANCE)
        motion = to_camera.xform_vec((velocity.x, velocity.y, velocity.z))
        receding = motion.dot(seen) / max(distance, 1.0)
        doppler = SPEED_OF_SOUND / (SPEED_OF_SOUND + max(receding, -0.5 * SPEED_OF_SOUND))
        # What is very near surrounds the listener, and is not all on one side.
        direction = LVector3f(seen.x, abs(seen.y) + 0.5 * FULL_VOLUME_DISTANCE, 0).normalized()
        return Spatialization(self._volume * nearness, doppler, direction)

    def _play_impact(self, name: str, spatial: Spatialization) -> None:
        players = self._impact_sounds.setdefault(name, [])
        is_full = len(players) == IMPACT_VOICES
        sound = players.pop(0) if is_full else self._samples.sound(noises.synthesize, name)
        players.append(sound)
        tune(sound, spatial.gain, spatial.pitch * next(self._impact_pitches), spatial.direction)
        sound.play()
