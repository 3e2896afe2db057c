// Ground takes its texture and shadows here. Other scenery goes without.

in vec3 in_sun;
out vec4 fragment;

#ifdef TILED
uniform sampler2D p3d_TextureSelector;
uniform sampler2D near_shadow_depth;
uniform sampler2DShadow far_shadow_map;

in vec3 in_shade;
in vec3 near_place;
in vec3 far_place;
in vec2 texcoord;
#endif

void main() {
#ifdef TILED
    // The near map is about as fine as the picture, so one texel of it does.
    float nearby = step(min(near_place.z, 1.0), texture(near_shadow_depth, near_place.xy).r);
    float sunshine = texture(far_shadow_map, far_place) * nearby;
    // The tangent of (2 t)^(1 / 2.2) at middle gray: the texture's effect after gamma.
    float shading = 0.545 + 0.91 * texture(p3d_TextureSelector, texcoord).g;
    fragment = vec4(mix(in_shade, in_sun, sunshine) * shading, 1.0);
#else
    fragment = vec4(in_sun, 1.0);
#endif
}
