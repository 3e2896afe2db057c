"""Symptoms and their cures, for the workshop's search, and for `tools.reference`."""

import re
from typing import NamedTuple

FILLER = {"a", "at", "car", "in", "is", "it", "its", "my", "on", "the", "too", "very", "when"}
SHORTEST_SEARCH = 3  # letters
ENDING = re.compile(r"(?<=...)(?:(.)\1ing|ing|ed|e?s|y)$")


class Cure(NamedTuple):
    symptom: str
    synonyms: str  # more words that find it
    advice: str
    example: str  # a change to the sedan, as `--set` takes it
    proof: tuple[str, str, str]  # a maneuver, its figure, and what the example does to that
    other_keys: tuple[str, ...] = ()  # of the other settings that the advice names

    @property
    def keys(self) -> tuple[str, ...]:
        return self.example.partition("=")[0], *self.other_keys


CURES = (
    Cure(
        "Understeer at the limit",
        "runs wide push plow",
        "A stiffer rear bar, or a softer front one",
        "axles.rear.wheels.arb_stiffness=40000",
        ("skidpad", "max_lateral_g", "rises"),
        ("axles.front.wheels.arb_stiffness",),
    ),
    Cure(
        "Understeer in easy turns",
        "runs wide push plow",
        "Stiffer front tires",
        "axles.front.wheels.friction.lateral.b=14",
        ("skidpad", "understeer_gradient", "falls"),
    ),
    Cure(
        "Oversteer, or a loose tail",
        "spins out fishtail rear",
        "Stiffer rear tires or, at the limit, a stiffer front bar and a softer rear one",
        "axles.rear.wheels.friction.lateral.b=18",
        ("skidpad", "understeer_gradient", "rises"),
        ("axles.front.wheels.arb_stiffness", "axles.rear.wheels.arb_stiffness"),
    ),
    Cure(
        "Slides too soon",
        "no grip slippery skids",
        "More peak grip",
        "wheels.friction.lateral.d=1.25",
        ("skidpad", "max_lateral_g", "rises"),
    ),
    Cure(
        "Leans too far",
        "body roll wallows",
        "Higher roll centers, or stiffer bars",
        "wheels.roll_center_height=0.25",
        ("skidpad", "roll_gradient", "falls"),
        ("wheels.arb_stiffness",),
    ),
    Cure(
        "Tips over",
        "rolls rollover flips overturns",
        "A lower center of mass or, as a cheat, side force applied higher up",
        "wheels.force_app_point_distance=0.2",
        ("skidpad", "roll_gradient", "falls"),
        ("body.center_of_mass",),
    ),
    Cure(
        "Turns in late",
        "sluggish lazy slow steering",
        "Less yaw inertia",
        "body.inertia=[2200,520,1500]",
        ("step-steer", "yaw_response_time", "falls"),
    ),
    Cure(
        "Wags after turning in",
        "twitchy nervous wobbles",
        "Stiffer tires all round",
        "wheels.friction.lateral.b=20",
        ("step-steer", "yaw_overshoot", "falls"),
    ),
    Cure(
        "A slide is hard to end",
        "snap oversteer catch drift",
        "Less grip lost past the peak, in either curve",
        "wheels.friction.longitudinal.c=1.25",
        ("tire", "front_locked_grip", "rises"),
        ("wheels.friction.lateral.c",),
    ),
    Cure(
        "Bottoms out",
        "bottoming soft landing scrapes",
        "More travel, or more bump damping",
        "wheels.spring.max_length=0.4",
        ("drop", "travel_used", "falls"),
        ("wheels.damper.bump_rate",),
    ),
    Cure(
        "Keeps bouncing",
        "bouncy bounces floaty wallows",
        "More rebound damping",
        "wheels.damper.rebound_rate=4500",
        ("drop", "settling_time", "falls"),
    ),
    Cure(
        "Harsh over bumps",
        "bumpy stiff hard ride",
        "Less bump damping",
        "wheels.damper.bump_rate=1100",
        ("curb", "peak_vertical_g", "falls"),
    ),
    Cure(
        "Stops at a step",
        "stuck curb",
        "Larger wheels",
        "wheels.wheel.radius=0.42",
        ("curb", "max_height", "rises"),
    ),
    Cure(
        "Stops too slowly",
        "weak brakes braking locks",
        "ABS if the wheels lock, more `brakes.max_torque` if they cannot, and then more grip",
        "wheels.friction.longitudinal.d=1.3",
        ("braking", "stopping_distance", "falls"),
        ("wheels.stability_control.abs_enabled", "brakes.max_torque"),
    ),
    Cure(
        "Slides when parked",
        "rolls away slope",
        "A handbrake on more axles",
        "axles.front.handbrake=true",
        ("slope-hold", "max_handbrake_slope", "rises"),
    ),
    Cure(
        "Spins its wheels on a hill",
        "wheelspin traction climb",
        "More driven wheels",
        "axles.rear.drive_share=1",
        ("climb", "max_slope", "rises"),
        ("wheels.stability_control.tcs_enabled",),
    ),
    Cure(
        "Pauses between gears",
        "slow shifts acceleration",
        "Quicker shifts",
        "gearbox.shift_time=0.05",
        ("acceleration", "time_to_100", "falls"),
    ),
    Cure(
        "Top speed is low",
        "slow",
        "Less drag or, at the limiter, a lower `final_drive`",
        "air.drag_area=0.5",
        ("acceleration", "top_speed", "rises"),
        ("gearbox.final_drive",),
    ),
)


def cures_for(search: str) -> list[Cure]:
    """Those whose symptom has each word of the search, or a word that starts with it."""
    stems = [ENDING.sub(r"\1", word) for word in _words(search) if word not in FILLER]
    if len("".join(stems)) < SHORTEST_SEARCH:
        return []
    return [
        cure
        for cure in CURES
        for words in [_words(f"{cure.symptom} {cure.synonyms}")]
        if all(any(word.startswith(stem) for word in words) for stem in stems)
    ]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
