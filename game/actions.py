"""Everything that a player can do in the sandbox, with its default keys and pad inputs."""

from drivekit.input.actions import CAMERA, DRIVING, LOOKING, RESET, TURRET, Action

GIZMO_KEYS = "1234567890"

GROUPS = {
    "Driving": (
        *DRIVING,
        Action("abs", "ABS", "b"),
        Action("tcs", "Traction control", "t"),
        Action("esc", "Stability control", "i"),
        Action("cruise", "Cruise control", "o"),
        Action("lockers", "Differential locks", "l", "right_stick"),
        Action("low_range", "Low range", "k"),
        *TURRET,
    ),
    "Sandbox": (
        RESET,
        Action("repair", "Repair", "f"),
        Action("next_vehicle", "Next vehicle", "v", "dpad_up"),
        Action("spawn", "Spawn another", "n"),
        Action("take_over", "Drive another", "tab"),
        Action("hitch", "Hitch or unhitch", "h", "dpad_down"),
        Action("areas", "Go to an area", "j"),
        Action("autopilot", "Autopilot", "u"),
        Action("pause", "Pause", "p"),
        Action("step", "Step one tick", "."),
        Action("slow_motion", "Slow motion", ","),
        Action("rewind", "Rewind (hold)", "backspace", "b"),
        Action("replay", "Replay", "enter"),
        Action("workshop", "Workshop", "f2"),
        Action("cursor", "Workshop cursor", "f3", "left_stick"),
    ),
    "View": (
        CAMERA,
        Action("next_wheel", "Next wheel, close up", "y"),
        *LOOKING,
        Action("gizmos", "Gizmos", "g", "back"),
        Action("fullscreen", "Full screen", "f11"),
        Action("screenshot", "Screenshot", "f12"),
        Action("controls", "Show the controls", "f1"),
        Action("menu", "Menu", "escape", "start"),
    ),
    "Gizmo layers": tuple(
        Action(f"gizmo_layer_{number}", f"Gizmo layer {number}", key)
        for number, key in enumerate(GIZMO_KEYS, 1)
    ),
}
ACTIONS = {action.name: action for group in GROUPS.values() for action in group}
