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

#if defined(TILED) || defined(MAPS)
uniform sampler2D p3d_TextureSelector;
#endif
#if defined(MATERIAL) || defined(TEXTURED)
uniform sampler2D p3d_TextureModulate;
#endif
#if defined(TILED) || defined(MATERIAL) || defined(TEXTURED)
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
uniform sampler2D p3d_TextureEmission;
uniform vec4 cutoff;
#endif

const float BROAD_TILE = 0.083;  // a second, larger repeat hides the first and carries far

float sunshine() {
    float distant = texture(far_shadow_map, far_place);
#ifdef FINE
    float nearby = 0.0;
    for (int x = -1; x <= 1; x++) {
        for (int y = -1; y <= 1; y++) {
            vec2 offset = vec2(x, y) * near_shadow_texel.y;
            // Depth bias grows with the offset, or a sloped surface would shade itself.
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

void main() {
    vec4 albedo = color;
    vec2 gloss_metal = vec2(0.0);
    vec3 emission = vec3(0.0);
#ifdef FINISH
    gloss_metal = shine.xy;
    emission = color.rgb * (shine.z * LAMP_BRIGHTNESS);
#endif
#ifdef TILED
    albedo.rgb *= 2.0 * texture(p3d_TextureSelector, texcoord).rgb;
    albedo.rgb *= 0.6 + 0.8 * texture(p3d_TextureSelector, texcoord.yx * BROAD_TILE, 3.0).rgb;
#endif
#ifdef TEXTURED
    albedo *= texture(p3d_TextureModulate, texcoord);
    albedo.rgb = from_display(albedo.rgb);
#endif
#ifdef MATERIAL
    albedo *= p3d_Material.baseColor * texture(p3d_TextureModulate, texcoord);
    gloss_metal = vec2(p3d_Material.roughness, p3d_Material.metallic);
    emission = p3d_Material.emission.rgb;
#ifdef MAPS
    gloss_metal *= texture(p3d_TextureSelector, texcoord).gb;
    emission *= texture(p3d_TextureEmission, texcoord).rgb;
#endif
    gloss_metal.x = 1.0 - gloss_metal.x;
#endif

    vec3 facing = normalize(gl_FrontFacing ? normal : -normal);
    float sunward = max(dot(facing, toward_sun), 0.0) * sunshine();
    vec3 shaded = albedo.rgb * (ambient_light(facing) + SUNLIGHT * sunward);
#ifdef GLOSSY
    shaded = coated(shaded, albedo.rgb, facing, normalize(toward_eye), sunward, gloss_metal);
#endif
    fragment = vec4(for_display(hazed(shaded + emission, 1.0 / gl_FragCoord.w)), albedo.a);
#ifdef MAPS
    // Last, since a texture's mipmap level is undefined beside a pixel that was discarded.
    if (albedo.a < cutoff.x) discard;
#endif
}
