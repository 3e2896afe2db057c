// The light of a clear day, shared by every program. Colors are linear.

uniform vec3 toward_sun;

const vec3 SUNLIGHT = vec3(1.04, 0.94, 0.76);
const vec3 SKY_LIGHT = vec3(0.29, 0.37, 0.52);
const vec3 GROUND_LIGHT = vec3(0.25, 0.24, 0.19);
const vec3 ZENITH = vec3(0.045, 0.23, 0.80);
const vec3 HORIZON = vec3(0.60, 0.78, 0.95);
const vec3 HAZE = vec3(0.46, 0.66, 0.95);
const vec3 LAND = vec3(0.10, 0.12, 0.10);  // what a mirror sees below the horizon
const float HAZE_DISTANCE = 1700.0;  // m at which haze hides half of a thing's color

vec3 sky_color(vec3 direction) {
    float lowness = 1.0 - max(direction.z, 0.0);
    lowness *= lowness;
    lowness *= lowness;
    return mix(ZENITH, HORIZON, lowness * lowness * 0.6 + lowness * 0.4);
}

vec3 ambient_light(vec3 normal) {
    return mix(GROUND_LIGHT, SKY_LIGHT, 0.5 + 0.5 * normal.z);
}

vec3 hazed(vec3 color, float range) {
    float depth = range * (1.0 / HAZE_DISTANCE);
    return mix(HAZE, color, 1.0 / (1.0 + depth * (0.3 + 0.7 * depth)));
}

vec3 from_display(vec3 color) {
    return pow(max(color, 0.0), vec3(2.2));
}

vec3 for_display(vec3 color) {
#ifdef FINE
    return pow(max(color, 0.0), vec3(1.0 / 2.2));
#else
    // Within 4 steps in 255 of the power above, which is slow on a software renderer.
    vec3 root = sqrt(clamp(color, 0.0, 1.0));
    return root * (1.15 - 0.15 * root);
#endif
}
