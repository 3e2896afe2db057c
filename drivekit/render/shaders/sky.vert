// Puts a shape around the camera at the far end of the depth range.

uniform mat4 p3d_ModelViewProjectionMatrix;

in vec4 p3d_Vertex;
out vec3 ray;

void main() {
    ray = p3d_Vertex.xyz;
    gl_Position = (p3d_ModelViewProjectionMatrix * p3d_Vertex).xyww;
    gl_Position.z *= 0.999999;
}
