// Per-vertex lighting of scenery and LOD proxies, for the lowest quality.

out vec3 in_sun;
#ifdef TILED
out vec3 in_shade;
out vec3 near_place;
out vec3 far_place;
out vec2 texcoord;
#endif

void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    vec3 position = (p3d_ModelMatrix * p3d_Vertex).xyz;
    vec3 facing = world_normal();
    vec3 albedo = p3d_Color.rgb * p3d_ColorScale.rgb;
    vec3 ambient = albedo * ambient_light(facing);
    float sunward = max(dot(facing, toward_sun), 0.0);
    vec3 shaded = ambient + albedo * SUNLIGHT * sunward;
#ifdef FINISH
    vec3 shine = switched_finish();
    vec3 eye = normalize(p3d_ViewMatrixInverse[3].xyz - position);
    shaded = coated(shaded, albedo, facing, eye, sunward, shine.xy);
    shaded += albedo * (shine.z * LAMP_BRIGHTNESS);
#endif
    float range = max(gl_Position.w, 0.0);
    in_sun = for_display(hazed(shaded, range));
#ifdef TILED
    in_shade = for_display(hazed(ambient, range));
    near_place = shadow_place(near_shadow_matrix, near_shadow_texel, position, facing);
    far_place = shadow_place(far_shadow_matrix, far_shadow_texel, position, facing);
    texcoord = tiled();
#endif
}
