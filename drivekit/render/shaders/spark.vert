// Flies a spark from its birth to now, and draws it as a streak along its recent path.

uniform mat4 p3d_ModelViewMatrix;
uniform mat4 p3d_ProjectionMatrix;
uniform float time;

in vec4 p3d_Vertex;
in vec2 p3d_MultiTexCoord0;  // the corner: x runs from the tail to the head
in vec4 launch;
in vec4 growth;
in vec3 flight;

out vec4 color;
out vec2 corner;

const float EXPOSURE = 0.035;  // s of flight that a streak spans
const float THINNEST = 0.003;  // of half the picture's height, so that a distant one stays seen

vec3 seen_at(float age) {
    vec3 travel = flown(launch.xyz, flight.x, flight.y, max(age, 0.0));
    return (p3d_ModelViewMatrix * vec4(p3d_Vertex.xyz + travel, 1.0)).xyz;
}

void main() {
    float age = time - launch.w;
    float heat = 1.0 - age / max(growth.z, 1e-3);
    vec3 head = seen_at(age), tail = seen_at(age - EXPOSURE);
    vec2 along = normalize(tail.xy * head.z - head.xy * tail.z + 1e-6);
    vec3 center = p3d_MultiTexCoord0.x > 0.0 ? head : tail;
    float radius = max(growth.x, -THINNEST * center.z / p3d_ProjectionMatrix[1][1]);
    center.xy += mat2(along, -along.y, along.x) * p3d_MultiTexCoord0 * radius;
    bool is_alive = age >= 0.0 && heat > 0.0 && growth.z > 0.0;
    gl_Position = is_alive ? p3d_ProjectionMatrix * vec4(center, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);

    // It cools from white through yellow to red, and its tail is cooler than its head.
    float glow = sqrt(max(heat, 0.0)) * (0.85 + 0.15 * p3d_MultiTexCoord0.x);
    color = vec4(1.0, 0.3 + 0.7 * glow, 0.8 * glow * glow * glow, smoothstep(0.0, 0.25, heat));
#ifdef SRGB_TARGET
    color.rgb = from_display(color.rgb);
#endif
    corner = p3d_MultiTexCoord0;
}
