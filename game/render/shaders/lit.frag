// Shades a surface with the sun, its shadows, the sky and the haze.

uniform sampler2DShadow near_shadow_map;
uniform sampler2DShadow far_shadow_map;
uniform vec2 near_shadow_texel;

in vec4 color;
in vec3 near_place;
in vec3 far_place;
out vec4 fragment;

#if defined(MATTE) || defined(GROUND) && !defined(FINE)
#define DIFFUSE_ONLY
in vec4 light;
#else
in vec3 normal;
in vec3 toward_eye;
#endif

#if defined(PAINT) || defined(GROUND)
in vec3 shine;
#endif

#if defined(GROUND) || defined(TEXTURED) || defined(MAPPED)
uniform sampler2D p3d_TextureModulate;
in vec2 texcoord;
#endif

#if defined(TEXTURED) || defined(MAPPED)
uniform struct {
    vec4 baseColor;
    vec4 emission;
    float roughness;
    float metallic;
} p3d_Material;
#endif

#ifdef MAPPED
uniform sampler2D p3d_TextureSelector;
uniform sampler2D p3d_TextureEmission;
uniform vec4 cutoff;
#endif

const float LAMP_BRIGHTNESS = 3.0;  // times its color, so that a lit lamp outshines a sunlit one
const float BROAD_TILE = 0.083;  // a second, larger repeat hides the first and carries far

// 1 well inside a shadow map, falling to 0 at its border.
float coverage(vec3 place) {
    vec2 offset = abs(place.xy - 0.5);
    return clamp(10.0 - 20.0 * max(offset.x, offset.y), 0.0, 1.0);
}

float sunshine() {
    float distant = mix(1.0, texture(far_shadow_map, far_place), coverage(far_place));
#ifdef FINE
    float nearby = 0.0;
    for (int x = -1; x <= 1; x++) {
        for (int y = -1; y <= 1; y++) {
            vec2 offset = vec2(x, y) * near_shadow_texel.y;
            // A tap to the side meets the same surface nearer the sun, so it is lifted too.
            float lift = 0.25 * length(offset);
            nearby += texture(near_shadow_map, near_place + vec3(offset, -lift)) / 9.0;
        }
    }
    return mix(distant, nearby, coverage(near_place));
#else
    return distant * mix(1.0, texture(near_shadow_map, near_place), coverage(near_place));
#endif
}

#ifndef DIFFUSE_ONLY
// Diffuse light under a clear coat that mirrors the sky and the sun.
vec3 glossy(vec3 albedo, float gloss, float metal, float sun) {
    vec3 facing = normalize(gl_FrontFacing ? normal : -normal);
    vec3 eye = normalize(toward_eye);
    vec3 mirrored = reflect(-eye, facing);
    float sunward = max(dot(facing, toward_sun), 0.0) * sun;
    vec3 diffuse = albedo * (ambient_light(facing) + SUNLIGHT * sunward);

    float blur = 1.03 - gloss;
    float above = clamp(0.5 + mirrored.z / blur, 0.0, 1.0);
    vec3 surroundings = mix(LAND, mix(sky_color(mirrored), HORIZON, 0.35), above);

    // Schlick's Fresnel term, and his rational stand-in for a power in the sun's highlight.
    float grazing = 1.0 - clamp(dot(facing, eye), 0.0, 1.0);
    grazing *= grazing;
    float coat = gloss * gloss * (0.07 + 0.6 * grazing * grazing);
    float aim = max(dot(mirrored, toward_sun), 0.0);
    float tightness = 4.0 + 160.0 * gloss * gloss * gloss;
    float spot = aim / (tightness - (tightness - 1.0) * aim);
    vec3 highlight = SUNLIGHT * (spot * spot * 1.6 * gloss * gloss * min(4.0 * sunward, 1.0));

    vec3 body = mix(diffuse, albedo * surroundings * 1.3, 0.65 * metal * gloss);
    return mix(body, surroundings, coat) + highlight * mix(vec3(1.0), albedo + 0.2, metal);
}
#endif

void main() {
    vec4 albedo = color;
#if defined(GROUND)
    albedo.rgb *= 2.0 * texture(p3d_TextureModulate, texcoord).rgb;
#ifdef FINE
    albedo.rgb *= 0.45 + 1.1 * texture(p3d_TextureModulate, texcoord.yx * BROAD_TILE).rgb;
#endif
#elif defined(TEXTURED) || defined(MAPPED)
    albedo *= p3d_Material.baseColor * texture(p3d_TextureModulate, texcoord);
    vec2 gloss_metal = vec2(p3d_Material.roughness, p3d_Material.metallic);
    vec3 emission = p3d_Material.emission.rgb;
#ifdef MAPPED
    if (albedo.a < cutoff.x) discard;
    gloss_metal *= texture(p3d_TextureSelector, texcoord).gb;
    emission *= texture(p3d_TextureEmission, texcoord).rgb;
#endif
    gloss_metal.x = 1.0 - gloss_metal.x;
#endif

#if defined(DIFFUSE_ONLY)
    vec3 shaded = albedo.rgb * (light.rgb + SUNLIGHT * (light.a * sunshine()));
#elif defined(PAINT) || defined(GROUND)
    vec3 shaded = glossy(albedo.rgb, shine.x, shine.y, sunshine());
    shaded += albedo.rgb * (shine.z * LAMP_BRIGHTNESS);
#else
    vec3 shaded = glossy(albedo.rgb, gloss_metal.x, gloss_metal.y, sunshine()) + emission;
#endif
    fragment = vec4(for_display(hazed(shaded, 1.0 / gl_FragCoord.w)), albedo.a);
}
