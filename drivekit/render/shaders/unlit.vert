// Passes on a vertex with its color and its place in the texture.

uniform mat4 p3d_ModelViewProjectionMatrix;
uniform vec4 p3d_ColorScale;

in vec4 p3d_Vertex;
in vec4 p3d_Color;
in vec2 p3d_MultiTexCoord0;

out vec4 color;
#ifdef PICTURE
noperspective
#endif
out vec2 texcoord;

void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    color = p3d_Color * p3d_ColorScale;
    texcoord = p3d_MultiTexCoord0;
}
