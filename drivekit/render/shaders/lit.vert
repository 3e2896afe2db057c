// Places a vertex that is lit per pixel.

out vec4 color;
out vec3 normal;
out vec3 toward_eye;
out vec3 near_place;
out vec3 far_place;

#ifdef FINISH
out vec3 shine;  // gloss, metal, glow
#endif

#if defined(MATERIAL) || defined(TEXTURED)
uniform mat4 p3d_TextureMatrix[1];
in vec2 p3d_MultiTexCoord0;
#endif
#if defined(TILED) || defined(MATERIAL) || defined(TEXTURED)
out vec2 texcoord;
#endif

void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    vec3 position = (p3d_ModelMatrix * p3d_Vertex).xyz;
    color = p3d_Color * p3d_ColorScale;
    normal = world_normal();
    toward_eye = p3d_ViewMatrixInverse[3].xyz - position;
    near_place = shadow_place(near_shadow_matrix, near_shadow_texel, position, normal);
    far_place = shadow_place(far_shadow_matrix, far_shadow_texel, position, normal);
#ifdef FINISH
    shine = switched_finish();
#endif
#if defined(TILED)
    texcoord = tiled();
#elif defined(MATERIAL) || defined(TEXTURED)
    texcoord = (p3d_TextureMatrix[0] * vec4(p3d_MultiTexCoord0, 0.0, 1.0)).xy;
#endif
}
