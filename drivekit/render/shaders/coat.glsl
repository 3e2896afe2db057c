// What makes a surface shine, and its lamps glow. The lowest quality may work it out per vertex.

const float LAMP_BRIGHTNESS = 3.0;  // times its color, so that a lit lamp outshines a sunlit one
const vec3 CLOUD = vec3(0.85, 0.92, 1.0);

// Diffuse light under a clear coat that mirrors the sky and the sun.
vec3 coated(vec3 diffuse, vec3 albedo, vec3 facing, vec3 eye, float sunward, vec2 finish) {
    float gloss = finish.x, metal = finish.y;
    vec3 mirrored = reflect(-eye, facing);
    float above = clamp(0.5 + mirrored.z / (1.03 - gloss), 0.0, 1.0);
    // Bands of cloud slide over a curved panel as it turns, which is what makes it look polished.
    float band = abs(fract(dot(mirrored, vec3(1.5, 1.1, 1.3))) - 0.5);
    float cloud = mix(0.3, clamp(9.0 * band - 2.6, 0.0, 1.0), gloss);
    vec3 surroundings = mix(LAND, mix(sky_color(mirrored), CLOUD, 0.2 + 0.5 * cloud), above);

    // A Fresnel term, and Schlick's rational approximation of the power in the sun's highlight.
    float grazing = 1.0 - clamp(dot(facing, eye), 0.0, 1.0);
    grazing *= grazing;
    float coat = gloss * gloss * (0.065 + 0.45 * grazing * grazing);
    float aim = max(dot(mirrored, toward_sun), 0.0);
    float tightness = 4.0 + 160.0 * gloss * gloss * gloss;
    float spot = aim / (tightness - (tightness - 1.0) * aim);
    vec3 highlight = SUNLIGHT * (spot * spot * 1.6 * gloss * gloss * min(4.0 * sunward, 1.0));

    vec3 body = mix(diffuse, albedo * surroundings * 1.3, 0.65 * metal * gloss);
    return mix(body, surroundings, coat) + highlight * mix(vec3(1.0), albedo + 0.2, metal);
}
