// Places a sunlit vertex on the screen and in the two shadow maps.

uniform mat4 p3d_ModelViewProjectionMatrix;
uniform mat4 p3d_ModelMatrix;
uniform mat4 p3d_ViewMatrixInverse;
uniform vec4 p3d_ColorScale;
uniform mat4 near_shadow_matrix;
uniform mat4 far_shadow_matrix;
uniform vec2 near_shadow_texel;  // its side in meters, and as a share of the map
uniform vec2 far_shadow_texel;

in vec4 p3d_Vertex;
in vec3 p3d_Normal;
in vec4 p3d_Color;

out vec4 color;
out vec3 near_place;
out vec3 far_place;

#if defined(MATTE) || defined(GROUND) && !defined(FINE)
out vec4 light;  // ambient light, and the cosine toward the sun
#else
out vec3 normal;
out vec3 toward_eye;
#endif

#if defined(PAINT) || defined(GROUND)
uniform vec4 lamps;
in vec4 finish;
out vec3 shine;  // gloss, metal, glow
#endif

#if defined(GROUND)
const float TILE = 6.0;  // m of ground under one repeat of its texture
out vec2 texcoord;
#elif defined(TEXTURED) || defined(MAPPED)
uniform mat4 p3d_TextureMatrix[1];
in vec2 p3d_MultiTexCoord0;
out vec2 texcoord;
#endif

// Lifting the point off its surface by about a texel keeps a face from shading itself.
vec3 shadow_place(mat4 matrix, vec2 texel, vec3 position, vec3 facing) {
    return (matrix * vec4(position + (1.2 * facing + 0.6 * toward_sun) * texel.x, 1.0)).xyz;
}

void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    vec3 position = (p3d_ModelMatrix * p3d_Vertex).xyz;
    // The cofactors turn a normal rightly under any scale; the determinant's sign undoes a mirror.
    mat3 axes = mat3(p3d_ModelMatrix);
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    vec3 facing = normalize(cofactors * p3d_Normal) * sign(dot(axes[0], cofactors[0]));

    color = p3d_Color * p3d_ColorScale;
    near_place = shadow_place(near_shadow_matrix, near_shadow_texel, position, facing);
    far_place = shadow_place(far_shadow_matrix, far_shadow_texel, position, facing);

#if defined(MATTE) || defined(GROUND) && !defined(FINE)
    light = vec4(ambient_light(facing), max(dot(facing, toward_sun), 0.0));
#else
    normal = facing;
    toward_eye = p3d_ViewMatrixInverse[3].xyz - position;
#endif

#if defined(PAINT) || defined(GROUND)
    shine = vec3(finish.xy, finish.z * lamps[int(finish.w + 0.5)]);
#endif

#if defined(GROUND)
    vec3 lean = abs(p3d_Normal);
    texcoord = (lean.z > 0.5 ? p3d_Vertex.xy : lean.x > lean.y ? p3d_Vertex.yz : p3d_Vertex.xz) / TILE;
#elif defined(TEXTURED) || defined(MAPPED)
    texcoord = (p3d_TextureMatrix[0] * vec4(p3d_MultiTexCoord0, 0.0, 1.0)).xy;
#endif
}
