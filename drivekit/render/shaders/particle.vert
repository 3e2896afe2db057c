// Flies a particle from its birth to now, and spreads its four corners to face the camera.

uniform mat4 p3d_ModelViewMatrix;
uniform mat4 p3d_ProjectionMatrix;
uniform float time;

in vec4 p3d_Vertex;
in vec2 p3d_MultiTexCoord0;  // the corner, from -1 to 1
in vec4 launch;
in vec4 tint;
in vec4 growth;
in vec3 flight;

out vec4 color;
out vec2 corner;
out vec2 lie;  // how far it is above the ground of its birth, and how solid it is

// The radius, over half the picture's height, at which a puff has faded away. This keeps the view
// clear, and bounds the pixels that a software renderer has to blend.
#ifdef FINE
const float LARGEST = 0.9;
#else
const float LARGEST = 0.36;
#endif

void main() {
    float age = time - launch.w;
    float progress = age / max(growth.z, 1e-3);
    float left = 1.0 - clamp(progress, 0.0, 1.0);
    float solid = flight.z;

    vec3 travel = flown(launch.xyz, flight.x, flight.y, age);
    travel.z += 0.6 * growth.x;
    vec4 center = p3d_ModelViewMatrix * vec4(p3d_Vertex.xyz + travel, 1.0);

    float radius = mix(growth.y, growth.x, left * left * left);
    float apparent = radius * p3d_ProjectionMatrix[1][1] / max(-center.z, 1e-3);
    float fade = mix(left * smoothstep(0.0, 0.05, age), smoothstep(0.0, 0.2, left), solid);
    float opacity = tint.a * fade * (1.0 - smoothstep(0.6 * LARGEST, LARGEST, apparent));
    if (progress < 0.0 || opacity < 0.03) radius = 0.0;

    float angle = 40.0 * growth.w + (growth.w - 0.5) * mix(1.6, 24.0, solid) * age;
    vec2 turned = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * p3d_MultiTexCoord0;
    gl_Position = p3d_ProjectionMatrix * (center + vec4(turned * radius, 0.0, 0.0));

    // Lit as a ball: bright on top, and shaded underneath.
    float upward = dot(turned, p3d_ModelViewMatrix[2].xy);
    float light = 0.9 + 0.13 * upward + 0.14 * (fract(7.0 * growth.w) - 0.5);
    color = vec4(tint.rgb * light, opacity);
#ifdef SRGB_TARGET
    color.rgb = from_display(color.rgb);
#endif
    corner = p3d_MultiTexCoord0;
    lie = vec2(max(travel.z, 0.0) / max(radius, 1e-3) + upward + 4.0 * solid, solid);
}
