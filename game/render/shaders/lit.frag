// Shades a surface with the sun, its shadows, the sky and the haze.

uniform sampler2DShadow near_shadow_map;
uniform sampler2DShadow far_shadow_map;
uniform vec2 near_shadow_texel;

in vec4 color;
in vec3 normal;
in vec3 toward_eye;
in vec3 near_place;
in vec3 far_place;
out vec4 fragment;

#ifdef FINISH
in vec3 shine;
#endif

#if defined(TILED) || defined(MATERIAL)
uniform sampler2D p3d_TextureModulate;
in vec2 texcoord;
#endif

#ifdef MATERIAL
uniform struct {
    vec4 baseColor;
    vec4 emission;
    float roughness;
    float metallic;
} p3d_Material;
#endif

#ifdef MAPS
uniform sampler2D p3d_TextureSelector;
uniform sampler2D p3d_TextureEmission;
uniform vec4 cutoff;
#endif

const float LAMP_BRIGHTNESS = 3.0;  // times its color, so that a lit lamp outshines a sunlit one
const vec3 CLOUD = vec3(0.85, 0.92, 1.0);
const float BROAD_TILE = 0.083;  // a second, larger repeat hides the first and carries far

float sunshine() {
    float distant = texture(far_shadow_map, far_place);
#ifdef FINE
    float nearby = 0.0;
    for (int x = -1; x <= 1; x++) {
        for (int y = -1; y <= 1; y++) {
            vec2 offset = vec2(x, y) * near_shadow_texel.y;
            // A tap to the side may meet the same surface nearer the sun, so it is lifted too.
            float lift = 0.25 * length(offset);
            nearby += texture(near_shadow_map, near_place + vec3(offset, -lift)) / 9.0;
        }
    }
    vec2 outward = abs(near_place.xy - 0.5);
    return mix(distant, nearby, clamp(9.8 - 20.0 * max(outward.x, outward.y), 0.0, 1.0));
#else
    return distant * texture(near_shadow_map, near_place);
#endif
}

// Diffuse light under a clear coat that mirrors the sky and the sun.
vec3 coated(vec3 diffuse, vec3 albedo, vec3 facing, float sunward, float gloss, float metal) {
    vec3 eye = normalize(toward_eye);
    vec3 mirrored = reflect(-eye, facing);
    float above = clamp(0.5 + mirrored.z / (1.03 - gloss), 0.0, 1.0);
    // Bands of cloud slide over a curved panel as it turns, which is what makes it look polished.
    float band = abs(fract(dot(mirrored, vec3(1.5, 1.1, 1.3))) - 0.5);
    float cloud = mix(0.3, clamp(9.0 * band - 2.6, 0.0, 1.0), gloss);
    vec3 surroundings = mix(LAND, mix(sky_color(mirrored), CLOUD, 0.2 + 0.5 * cloud), above);

    // A Fresnel term, and Schlick's rational stand-in for a power in the sun's highlight.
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

void main() {
    vec4 albedo = color;
    vec2 gloss_metal = vec2(0.0);
    vec3 emission = vec3(0.0);
#ifdef FINISH
    gloss_metal = shine.xy;
    emission = color.rgb * (shine.z * LAMP_BRIGHTNESS);
#endif
#ifdef TILED
    albedo.rgb *= 2.0 * texture(p3d_TextureModulate, texcoord).rgb;
    albedo.rgb *= 0.6 + 0.8 * texture(p3d_TextureModulate, texcoord.yx * BROAD_TILE, 3.0).rgb;
#endif
#ifdef MATERIAL
    albedo *= p3d_Material.baseColor * texture(p3d_TextureModulate, texcoord);
    gloss_metal = vec2(p3d_Material.roughness, p3d_Material.metallic);
    emission = p3d_Material.emission.rgb;
#ifdef MAPS
    if (albedo.a < cutoff.x) discard;
    gloss_metal *= texture(p3d_TextureSelector, texcoord).gb;
    emission *= texture(p3d_TextureEmission, texcoord).rgb;
#endif
    gloss_metal.x = 1.0 - gloss_metal.x;
#endif

    vec3 facing = normalize(gl_FrontFacing ? normal : -normal);
    float sunward = max(dot(facing, toward_sun), 0.0) * sunshine();
    vec3 shaded = albedo.rgb * (ambient_light(facing) + SUNLIGHT * sunward);
#ifdef GLOSSY
    shaded = coated(shaded, albedo.rgb, facing, sunward, gloss_metal.x, gloss_metal.y);
#endif
    fragment = vec4(for_display(hazed(shaded + emission, 1.0 / gl_FragCoord.w)), albedo.a);
}
