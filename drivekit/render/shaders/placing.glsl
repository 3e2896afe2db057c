// What the vertex programs of sunlit surfaces share: world space, lamps, shadows and tiling.

uniform mat4 p3d_ModelViewProjectionMatrix;
uniform mat4 p3d_ModelMatrix;
uniform mat4 p3d_ViewMatrixInverse;
uniform vec4 p3d_ColorScale;
uniform mat4 near_shadow_matrix;
uniform mat4 far_shadow_matrix;
uniform vec2 near_shadow_texel;  // its side in meters, and as a fraction of the map
uniform vec2 far_shadow_texel;

in vec4 p3d_Vertex;
in vec3 p3d_Normal;
in vec4 p3d_Color;

#ifdef SUNKEN
in float depth;  // m under the ground, which is in the shadow maps with no hole in it
#endif

const float TILE = 6.0;  // m of ground under one repeat of its texture

#ifdef FINISH
uniform vec4 lamps;
in vec4 finish;

// Gloss, metal, and the glow that the vertex's lamp is switched to.
vec3 switched_finish() {
    return vec3(finish.xy, finish.z * lamps[int(finish.w + 0.5)]);
}
#endif

// The cofactors turn a normal rightly under any scale; the determinant's sign undoes a mirror.
vec3 world_normal() {
    mat3 m = mat3(p3d_ModelMatrix);
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return normalize(cofactors * p3d_Normal) * sign(dot(m[0], cofactors[0]));
}

// Lifting the point off its surface by about a texel keeps a face from shading itself.
vec3 shadow_place(mat4 matrix, vec2 texel, vec3 position, vec3 facing) {
#ifdef SUNKEN
    position += toward_sun * (depth / toward_sun.z);
    facing = vec3(0.0, 0.0, 2.0);
#endif
    vec3 sunny_side = dot(facing, toward_sun) < 0.0 ? -facing : facing;
    return (matrix * vec4(position + (1.2 * sunny_side + 0.6 * toward_sun) * texel.x, 1.0)).xyz;
}

// A ground texture is laid on from above, or from the side where the face is a wall.
vec2 tiled() {
#ifdef SUNKEN
    vec3 lean = vec3(0.0, 0.0, 1.0);
#else
    vec3 lean = abs(p3d_Normal);
#endif
    return (lean.z > 0.5 ? p3d_Vertex.xy : lean.x > lean.y ? p3d_Vertex.yz : p3d_Vertex.xz) / TILE;
}
